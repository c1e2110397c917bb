#!/usr/bin/env node
import { isBundleFresh } from './built.js';

await import(isBundleFresh() ? '../dist/bundle/main.js' : '../dist/cli/main.js');
