// Stands in for Google's published signing keys, on loopback, and signs ID tokens with them.
import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

const encode = (object) => Buffer.from(JSON.stringify(object)).toString('base64url');

export const newKey = () => ({
  kid: randomUUID(),
  ...generateKeyPairSync('rsa', { modulusLength: 2048 }),
});

// Gives {url, keys, fetches, failing, sign, stop}. `url` serves `keys` as a JSON Web Key Set, or a
// 500 while `failing` is set.
export async function startKeyServer({ maxAgeSeconds = 3600 } = {}) {
  const self = { keys: [newKey()], fetches: 0, failing: false };
  const server = createServer((request, response) => {
    self.fetches += 1;
    if (self.failing) return response.writeHead(500).end();
    const keys = self.keys.map(({ kid, publicKey }) => ({
      ...publicKey.export({ format: 'jwk' }),
      kid,
      alg: 'RS256',
      use: 'sig',
    }));
    response.writeHead(200, { 'cache-control': `public, max-age=${maxAgeSeconds}` });
    response.end(JSON.stringify({ keys }));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  self.url = `http://127.0.0.1:${server.address().port}/keys`;

  // A token that is good for an hour, unless `claims` says otherwise. `key` and `header` make bad
  // ones, as in sign(claims, {key: {...newKey(), kid: keys[0].kid}}).
  self.sign = (claims, { key = self.keys[0], header } = {}) => {
    const now = Math.floor(Date.now() / 1000);
    const text = [
      { alg: 'RS256', typ: 'JWT', kid: key.kid, ...header },
      { iat: now, exp: now + 3600, ...claims },
    ]
      .map(encode)
      .join('.');
    return `${text}.${sign('sha256', Buffer.from(text), key.privateKey).toString('base64url')}`;
  };
  self.stop = () => server.close().closeAllConnections();
  return self;
}
