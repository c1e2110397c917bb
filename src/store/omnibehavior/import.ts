import { basename, resolve } from 'node:path';
import { z } from 'zod';
import { readJson } from '../../base/read.js';
import { builtInTaxonomy } from '../../trace/taxonomy.js';
import type { Manifest } from '../types.js';
import { writeDataset } from '../write.js';
import { sourceFiles } from './files.js';
import { type ReadOptions, readTraces } from './read.js';

type OmniBehaviorOptions = ReadOptions & Partial<Pick<Manifest, 'name' | 'taxonomy' | 'language' | 'synthetic'>>;

const SeedOffsets = z.record(z.string(), z.number().int());

/** Imports a JSON file in the OmniBehavior layout, or a folder of them. */
export async function importOmniBehavior(
  source: string,
  out: string,
  options: OmniBehaviorOptions = {},
): Promise<Manifest> {
  const { traces, folder, seedOffsets } = sourceFiles(source);
  const offsets = seedOffsets ? Object.entries(readJson(seedOffsets, SeedOffsets)) : [];
  const taxonomy = options.taxonomy ?? builtInTaxonomy('omnibehavior');
  return writeDataset(out, async (draft) => {
    const { kept, skipped, synthetic } = await readTraces(draft, traces, taxonomy, options);
    const own = offsets.filter(([id]) => kept.has(id));
    return {
      name: options.name ?? basename(resolve(source)).replace(/\.jsonl?(\.gz)?$/i, ''),
      taxonomy,
      language: options.language,
      synthetic: options.synthetic ?? synthetic,
      skipped,
      source: { format: 'omnibehavior', folder, ...(own.length ? { seedOffsets: Object.fromEntries(own) } : {}) },
    };
  });
}
