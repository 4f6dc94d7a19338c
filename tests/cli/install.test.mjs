import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { binary, temporaryDirectory } from '../support/server.mjs';

test('cmake --install gives a program that runs, with its unit, manual and completion', () => {
  const prefix = temporaryDirectory();
  execFileSync('cmake', ['--install', dirname(binary), '--prefix', prefix]);
  assert.match(String(execFileSync(join(prefix, 'bin/tally'), ['--version'])), /^tally \d/);
  for (const file of [
    'lib/systemd/system/tally.service',
    'share/man/man1/tally.1',
    'share/bash-completion/completions/tally',
    'share/zsh/site-functions/_tally',
  ]) {
    assert.ok(existsSync(join(prefix, file)), file);
  }
});
