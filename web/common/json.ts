// JSON.parse, but with every `count` and `total` as a bigint, since a number rounds above 2^53.
// The pattern cannot match inside a string, where the quote before the colon would be escaped.
export const parseExact = <T>(text: string): T =>
  JSON.parse(text.replace(/("(?:count|total)":)(-?\d+)/g, '$1"$2"'), (name, value) =>
    /^(count|total)$/.test(name) && typeof value == 'string' ? BigInt(value) : value,
  );

export interface Item {
  key: string;
  count: bigint;
  rank?: number;
  title?: string;
}
