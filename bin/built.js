import { statSync } from 'node:fs';

const writtenAt = (path) => statSync(new URL(`../dist/${path}`, import.meta.url), { throwIfNoEntry: false })?.mtimeMs;

/** False in a checkout where `tsc` has run since `npm run build`. An installed copy has no record of `tsc`. */
export const isBundleFresh = () => writtenAt('bundle/main.js') >= (writtenAt('.tsbuildinfo') ?? 0);
