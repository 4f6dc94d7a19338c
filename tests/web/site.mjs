// A web site on another origin than Tally's, whose pages hold the elements.
import { once } from 'node:events';
import { createServer } from 'node:http';

export const PUBLIC = ['read', 'rank', 'increment'];

// Every path gives the page that `show` was last called with. Each is sent with the strictest
// policies that a site could have.
export async function startSite() {
  let current;
  const http = createServer((_, response) => {
    const { script, body, lang } = current;
    const { origin } = new URL(script);
    response.writeHead(200, {
      'content-type': 'text/html; charset=utf-8',
      'referrer-policy': 'no-referrer',
      'content-security-policy':
        `default-src 'none'; script-src ${origin}; ` +
        `connect-src ${origin}; img-src 'self'; require-trusted-types-for 'script'`,
    });
    response.end(`<!doctype html><html lang="${lang}"><title>A site</title>
      <meta name="color-scheme" content="light dark"><script src="${script}" defer></script>
      <main><h1>A site</h1>${body}</main></html>`);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${http.address().port}`,
    show(tallyUrl, body, lang = 'en') {
      current = { script: `${tallyUrl}/tally.js`, body, lang };
    },
    stop() {
      http.closeAllConnections();
      http.close();
    },
  };
}

export const counts = (page) => page.locator('[part=count]');
