// Breaks each promise on purpose, in a copy of the sources, and checks that a test notices.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { root, temporaryDirectory } from './support/server.mjs';

// Each edit is [file, text, replacement].
const breaks = [
  {
    name: 'drop the sync',
    test: ['embedded_test', '*PowerCut*'],
    edits: [['src/store/embedded/database.cc', 'options.sync = true', 'options.sync = false']],
  },
  {
    name: 'reply before the commit',
    test: ['engine_test', 'HeldEngine.NothingIsAnswered*'],
    edits: [
      ['src/engine/committer.h', 'class Committer {', 'inline std::function<void()> reply;\n$&'],
      ['src/engine/committer.cc', 'return Send(', 'reply(); $&'],
      [
        'src/engine/engine.cc',
        'Known known = Admit(group);',
        '$& reply = [&] { Answer(group); group.clear(); };',
      ],
    ],
  },
  {
    name: 'skip the id check',
    test: ['engine_test', 'SeveralServers.*'],
    edits: [['src/core/counting_rules.cc', 'seen = step.Live(mark)', 'seen = nullptr']],
  },
  {
    name: "resend without the batch's identity",
    test: ['engine_test', 'SeveralServers.*'],
    edits: [
      ['src/engine/committer.cc', '++statistics_.unknown_outcomes;', 'return Attempt::kConflict;'],
    ],
  },
];

const copy = temporaryDirectory();
const run = (program, ...args) => execFileSync(program, args, { cwd: copy, stdio: 'pipe' });
run('git', 'clone', '--quiet', root, '.');
run('cmake', '-B', 'build', '-G', 'Ninja', '-DTALLY_TESTS=ON', '-DCMAKE_UNITY_BUILD=ON');

function passes([target, filter]) {
  run('cmake', '--build', 'build', '--parallel', `${availableParallelism()}`, '--target', target);
  const flags = [`--gtest_filter=${filter}`, '--gtest_fail_fast'];
  return spawnSync(join(copy, 'build', target), flags, { stdio: 'ignore' }).status === 0;
}

for (const { name, test } of breaks) assert.ok(passes(test), `${name}: its test fails unbroken`);
for (const { name, test, edits } of breaks) {
  for (const [file, text, replacement] of edits) {
    const source = readFileSync(join(copy, file), 'utf8');
    assert.ok(source.includes(text), `${file} no longer holds: ${text}`);
    writeFileSync(join(copy, file), source.replace(text, replacement));
  }
  assert.ok(!passes(test), `no test noticed: ${name}`);
  console.log(`Noticed by ${test.join(' ')}: ${name}`);
  run('git', 'checkout', '--', '.');
}
