// clang-tidy spends nearly all its time in library headers. This joins the given sources into one
// unit per CMake target, so that it reads those headers once a target, and prints the units' paths.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';

const compiled = new Map(
  JSON.parse(readFileSync('build/lint/compile_commands.json', 'utf8')).map((row) => [row.file, row]),
);
const targets = new Map();
for (const source of process.argv.slice(2)) {
  const row = compiled.get(resolve(source));
  if (!row) throw new Error(`${source} is in no CMake target`);
  const target = row.command.match(/CMakeFiles\/([^/]+)\.dir/)[1];
  targets.set(target, [...(targets.get(target) ?? []), row]);
}

mkdirSync('build/lint/tidy', { recursive: true });
const largestFirst = [...targets].sort(([, a], [, b]) => b.length - a.length);
const units = largestFirst.map(([target, rows]) => {
  const file = resolve(`build/lint/tidy/${target}.cc`);
  writeFileSync(file, rows.map((row) => `#include "${row.file}"\n`).join(''));
  const forClang = rows[0].command.replace(/ -mstringop-strategy=\S+/, '');
  const command = `${forClang.replace(rows[0].file, file)} -Wno-unknown-warning-option`;
  return { directory: rows[0].directory, command, file };
});
writeFileSync('build/lint/tidy/compile_commands.json', JSON.stringify(units));
for (const unit of units) console.log(unit.file);
