// Chromium, and the checks that every page of ours must pass.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { eventually } from '../support/server.mjs';

const WAIT_MS = 30_000;

export const launch = () =>
  chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });

// A visitor with storage of their own, who leaves when the test `t` ends. The test fails if one of
// their pages throws or breaks its Content-Security-Policy.
export async function visitor(t, browser, options = {}) {
  const context = await browser.newContext({ locale: 'en-US', ...options });
  context.setDefaultTimeout(WAIT_MS);
  const faults = [];
  context.on('weberror', (error) => faults.push(error.error().stack));
  context.on('console', (line) => {
    if (/Content.Security.Policy|Trusted/.test(line.text())) faults.push(line.text());
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return context;
}

export const soon = (check) => eventually(check, WAIT_MS);

// Waits until the locator's matches have exactly these texts.
export const shows = (locator, ...texts) =>
  soon(async () => assert.deepEqual(await locator.allTextContents(), texts));

export async function assertAccessible(page) {
  await page.evaluate(`window.axe || (() => { ${axe.source} })()`);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() =>
      window.axe.run({ resultTypes: ['violations'] }),
    );
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`);
    assert.deepEqual(found, [], `${page.url()} in ${colorScheme}`);
  }
}

export async function assertFitsPhone(page) {
  const size = page.viewportSize();
  await page.setViewportSize({ width: 360, height: 740 });
  await soon(async () => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, page.url());
  });
  await page.setViewportSize(size);
}
