import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/setup.ts',
    // Most tests start the real command, so these only catch a hang.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    maxWorkers: '100%',
    maxConcurrency: 2,
  },
});
