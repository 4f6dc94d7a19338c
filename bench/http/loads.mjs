// Loads over HTTP, with 256 connections and no pipelining unless said otherwise.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { wrk } from '../support/loads.mjs';
import { quick } from '../support/report.mjs';

export const UNPIPELINED = { connections: 256, pipeline: 1, seconds: quick ? 2 : 3 };

export const totalOf = async (server, board) =>
  (await server.call('GET', `/v1/boards/${board}`)).total;

const send = (server, path, script, scriptArgs, options) =>
  wrk(server.url + path, {
    ...UNPIPELINED,
    ...options,
    headers: { authorization: `Bearer ${server.token}` },
    script: script && fileURLToPath(new URL(script, import.meta.url)),
    scriptArgs,
  });

// Fails unless every request that was answered has counted.
async function count(server, board, ...load) {
  const before = await totalOf(server, board);
  const figures = await send(server, `/v1/boards/${board}/increment`, ...load);
  assert.ok((await totalOf(server, board)) - before >= figures.requests);
  return figures;
}

let runs = 0;

export const increments = (server, board, keys, options) =>
  count(server, board, 'increments.lua', [keys], options);

export const likes = (server, board) => count(server, board, 'likes.lua', [++runs]);

export const reads = (server, path) => send(server, path);

// Adds likes in batches until the board holds at least `target`.
export async function storeLikes(server, board, target) {
  while ((await totalOf(server, board)) < target) {
    await send(server, '/v1/batch', 'likes.lua', [++runs, 1000, board], {
      connections: 8,
      seconds: 1,
    });
  }
}

// Gives each of the keys that `increments` draws from a count.
export async function fillKeys(server, board, keys) {
  for (let first = 0; first < keys; first += 1000) {
    const increments = Array.from({ length: Math.min(1000, keys - first) }, (_, i) => ({
      board,
      key: `member:${String(first + i).padStart(12, '0')}`,
    }));
    await server.call('POST', '/v1/batch', { increments });
  }
}
