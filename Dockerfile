FROM debian:bookworm-slim AS build
WORKDIR /src
COPY . .
RUN ./dev package

FROM debian:bookworm-slim
COPY --from=build /src/build/tally_*.deb /tmp/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends /tmp/tally_*.deb \
 && rm -rf /tmp/tally_*.deb /var/lib/apt/lists/* \
 && useradd --system --uid 999 --user-group tally \
 && install -d -o tally -g tally -m 700 /var/lib/tally

USER 999
# Every board is still private, and only a published port is reachable from outside the container.
ENV TALLY_STORE=/var/lib/tally TALLY_LISTEN=0.0.0.0:8259
VOLUME /var/lib/tally
EXPOSE 8259
ENTRYPOINT ["tally"]
CMD ["serve"]
