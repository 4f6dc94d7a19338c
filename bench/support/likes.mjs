// What Tally does for a like, as a script for the peer: remember the user and, if they are new, add
// to the key's count and to the total.
import { withClient } from './servers.mjs';

// `key` is a Lua expression, and the user is ARGV[1]. Gives the words that come before the user.
export async function loadLikeScript(server, key) {
  const script = `
    local key = ${key}
    if redis.call('SADD', 'likers:' .. key, ARGV[1]) == 0 then
      return redis.call('ZSCORE', KEYS[1], key)
    end
    redis.call('INCR', 'total')
    return redis.call('ZINCRBY', KEYS[1], 1, key)`;
  const digest = await withClient(server, (client) => client.script('LOAD', script));
  return ['EVALSHA', digest, 1, 'likes'];
}
