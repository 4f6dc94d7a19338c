// Starts Google's Firestore emulator, in either mode, on a free loopback port.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { atExit, eventually, soak } from './server.mjs';

const jar =
  process.env.FIRESTORE_EMULATOR_JAR ??
  '/usr/lib/google-cloud-sdk/platform/cloud-firestore-emulator/cloud-firestore-emulator.jar';
const missing =
  !existsSync(jar) &&
  "install Google's package google-cloud-cli-firestore-emulator, or set FIRESTORE_EMULATOR_JAR";

export const modes = ['firestore', 'datastore'];
// In CI a missing emulator is a failure.
export const skip = !process.env.CI && missing;
export const emulatorVariable = (mode) => `${mode.toUpperCase()}_EMULATOR_HOST`;
export const newProject = () => `test-${randomBytes(6).toString('hex')}`;

// Gives {host, stop}. By default it starts fast; `optimised` makes it faster once warm.
export async function startEmulator(mode, { optimised = false } = {}) {
  if (missing) throw new Error(`no emulator: ${missing}`);
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');

  const child = spawn(
    'java',
    [
      // It never frees a project, and those of a soak fill more than 1 GB.
      `-Xmx${soak ? 4 : 1}g`,
      ...['-XX:+UseSerialGC', ...(optimised ? [] : ['-XX:TieredStopAtLevel=1'])],
      ...['-cp', jar, 'com.google.cloud.datastore.emulator.firestore.CloudFirestore'],
      ...['--host=127.0.0.1', `--port=${port}`],
      ...(mode === 'datastore' ? ['--database-mode=datastore-mode'] : []),
    ],
    { stdio: 'ignore' },
  );
  atExit(() => child.kill('SIGKILL'));
  const exited = once(child, 'close');
  const host = `127.0.0.1:${port}`;
  await Promise.race([
    eventually(async () => (await fetch(`http://${host}/`)).text(), 120_000),
    exited.then(([code]) => Promise.reject(new Error(`the emulator exited with ${code}`))),
  ]);
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  return { host, stop };
}

export const backends = modes.map((name) => ({
  name,
  skip,
  async start() {
    const { host, stop } = await startEmulator(name, { optimised: soak });
    const fresh = async () => ({
      store: `${name}://${newProject()}`,
      env: { [emulatorVariable(name)]: host },
      // Documents then need no rest, so every batch rolls up as it commits.
      args: ['--commit-interval-ms', '0'],
    });
    return { fresh, stop };
  },
}));
