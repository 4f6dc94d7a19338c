// Stands in for Cloud Tasks, which has no emulator, and for the keys that sign its OIDC tokens.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { protos } from '@google-cloud/tasks';
import { startKeyServer } from './google-keys.mjs';

const { CreateTaskRequest } = protos.google.cloud.tasks.v2;

// Google's own definitions drop whatever they do not know, so a round trip shows a wrong name.
function parseTask(parent, body) {
  const time = Date.parse(body.task.scheduleTime);
  const scheduleTime = { seconds: String(Math.floor(time / 1000)) };
  const asked = { ...body, parent, task: { ...body.task, scheduleTime } };
  const options = { longs: String, enums: String, bytes: String };
  const wire = CreateTaskRequest.encode(CreateTaskRequest.fromObject(asked)).finish();
  assert.deepEqual(CreateTaskRequest.toObject(CreateTaskRequest.decode(wire), options), asked);
  assert.match(body.task.name, new RegExp(`^${parent}/tasks/[\\w-]{1,500}$`));
  return { ...body.task, time };
}

// Gives {host, tasks, failing, keys, tokenFor, deliver, stop}. It keeps each task in `tasks`, and
// delivers one only when told to.
export async function startTasks() {
  const keys = await startKeyServer();
  const self = { tasks: [], failing: false, keys };
  const server = createServer(async (request, response) => {
    const send = (code, body) => response.writeHead(code).end(JSON.stringify(body));
    const refuse = (code, status, message) => send(code, { error: { code, status, message } });
    if (request.url === '/oauth2/v3/certs') return send(200, await (await fetch(keys.url)).json());
    if (self.failing) return refuse(403, 'PERMISSION_DENIED', 'The principal lacks permission.');
    try {
      const task = parseTask(request.url.match(/^\/v2\/(.+)\/tasks$/)[1], await json(request));
      if (self.tasks.some(({ name }) => name === task.name)) {
        return refuse(409, 'ALREADY_EXISTS', 'Requested entity already exists');
      }
      self.tasks.push(task);
      return send(200, task);
    } catch (error) {
      return refuse(400, 'INVALID_ARGUMENT', error.message);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  self.host = `127.0.0.1:${server.address().port}`;

  self.tokenFor = ({ httpRequest: { oidcToken } }, claims, options) => {
    const { audience: aud, serviceAccountEmail: email } = oidcToken;
    const iss = 'https://accounts.google.com';
    return keys.sign({ iss, aud, email, email_verified: true, sub: '1', ...claims }, options);
  };
  // To one of startServer's servers, as if the task's URL led there.
  self.deliver = (task, to, token = self.tokenFor(task)) => {
    const { httpMethod, url, body } = task.httpRequest;
    return to.request(httpMethod, new URL(url).pathname, Buffer.from(body, 'base64'), { token });
  };
  self.stop = () => {
    server.close().closeAllConnections();
    keys.stop();
  };
  return self;
}
