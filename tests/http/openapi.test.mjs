// Holds what the server takes and gives against its own description. That the description lists
// exactly the routes is the job of src/http/routes_test.cc.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startServer } from '../support/server.mjs';
import { asPublic, assertError } from './support.mjs';

const server = await startServer();
after(() => server.stop());
const api = await server.call('GET', '/openapi.json', undefined, asPublic());

const resolve = (part) =>
  part.$ref
    ? part.$ref
        .split('/')
        .slice(1)
        .reduce((within, name) => within[name], api)
    : part;
const jsonSchema = (part) => part?.content['application/json']?.schema;

function typeOf(value) {
  if (value === null) return 'null';
  if (Number.isInteger(value)) return 'integer';
  return Array.isArray(value) ? 'array' : typeof value;
}

function assertConforms(value, reference, where) {
  const schema = resolve(reference);
  if (schema.enum) assert.ok(schema.enum.includes(value), where);
  if (schema.type) assert.ok([schema.type].flat().includes(typeOf(value)), where);
  for (const name of schema.required ?? []) assert.ok(name in value, `${where}.${name}`);
  for (const [name, part] of typeof value === 'object' ? Object.entries(value ?? {}) : []) {
    const inner = schema.items ?? schema.properties?.[name] ?? schema.additionalProperties;
    assert.notEqual(inner, false, `${where}.${name} is not described`);
    if (inner) assertConforms(part, inner, `${where}.${name}`);
  }
}

const hit = { key: 'a', by: 2, id: 'i', user: 'u', time: '2026-10-24T12:00:00Z' };
const day = { window: 'day', at: '2026-10-24' };
// In the order in which they run. Each is the body, or the query with every parameter.
const samples = {
  configureBoard: { user_limit: 1, windows: ['day'], public: ['increment'] },
  increment: hit,
  batch: { increments: [{ board: 'b', ...hit }] },
  set: { key: 'a', count: 5, if_count: 1, title: 'A' },
  counts: { key: 'a', user: 'u', ...day },
  read: { counters: [{ board: 'b', key: 'a', user: 'u', ...day }, { board: 'b' }] },
  top: { limit: 1, cursor: '', ...day },
  counters: { prefix: 'a', limit: 1, cursor: '', ...day },
  rank: { key: 'a', around: 1, ...day },
  history: { key: 'a', from: day.at, to: day.at },
  undo: { key: 'a', user: 'u' },
  merge: { from: 'a', into: 'c' },
  erase: { user: 'u', keep_counts: true },
  deleteKey: { key: 'c' },
  importChunk: { rows: [['a', 1, 'A']], add: true, id: 'chunk', source: 'file' },
  createToken: { name: 'b', rights: { '*': ['read'] } },
  ...Object.fromEntries(
    'recount ignored listBoards getBoard listTokens revokeToken health readiness deleteBoard'
      .split(' ')
      .map((id) => [id, {}]),
  ),
};

const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    ...operation,
    method: method.toUpperCase(),
    path: path.replace(/\{\w+\}/, 'b'),
  })),
);

for (const [id, sample] of Object.entries(samples)) {
  test(`${id} is as described`, async () => {
    const operation = operations.find(({ operationId }) => operationId === id);
    const { method, path, parameters = [], requestBody, responses } = operation;
    const query = parameters.map(resolve).filter((parameter) => parameter.in === 'query');
    if (requestBody) assertConforms(sample, jsonSchema(requestBody), 'body');
    else assert.deepEqual(query.map(({ name }) => name).sort(), Object.keys(sample).sort());
    const reply = requestBody
      ? await server.call(method, path, sample)
      : await server.call(method, `${path}?${new URLSearchParams(sample)}`);
    assertConforms(reply, jsonSchema(responses[200]), 'reply');
  });
}

test('what is described as needing a token does', async () => {
  for (const { method, path, security, operationId } of operations) {
    if (security || operationId === 'rollUp') continue;
    const body = ['POST', 'PATCH'].includes(method) ? (samples[operationId] ?? {}) : undefined;
    const reply = await server.request(method, path, body, asPublic());
    assertError(reply, 401, 'unauthorized');
    assertConforms(reply.json, api.components.schemas.Error, operationId);
  }
});
