import { z } from 'zod';
import { packageJson } from '../../base/paths.js';
import { parseWith } from '../../base/read.js';

const Lines = z.array(z.string()).min(1);
const Feed = z.enum(['video', 'live', 'ads', 'shop', 'search']);
export type Feed = z.infer<typeof Feed>;

const Character = z.strictObject({
  profile: z.string(),
  likes: Lines,
  avoids: z.string(),
  events: z.int().positive(),
  /** The hours around which their visits begin. */
  hours: z.array(z.int()).min(1),
  tone: z.string(),
  /** Multiplies watch times. */
  patience: z.number(),
  /** Added to the log-odds of liking and following, and of commenting. */
  warmth: z.number(),
  talk: z.number(),
  /** Multiplies how often they buy. */
  spending: z.number(),
  /** The scenario that they visit more than others do. */
  haunt: Feed,
});
export type Character = z.infer<typeof Character>;

const Subject = z.strictObject({
  name: z.string(),
  product: z.string(),
  kind: z.string(),
  price: z.number(),
  tip: z.string(),
});
export type Subject = z.infer<typeof Subject>;

const Topic = z.strictObject({
  name: z.string(),
  industry: z.string(),
  app: z.string(),
  hosts: Lines,
  subjects: z.array(Subject).min(1),
});
export type Topic = z.infer<typeof Topic>;

const Material = z.strictObject({
  settings: z.strictObject({
    seed: z.int(),
    firstDay: z.iso.date(),
    days: z.int().positive(),
    scenarioShares: z.record(Feed, z.number()),
    people: z.array(Character).min(1),
  }),
  topics: z.array(Topic).min(1),
  phrases: z.record(
    z.enum([
      'captions',
      'openings',
      'closings',
      'overlays',
      'liveTitles',
      'shopLiveTitles',
      'covers',
      'adCaptions',
      'adOverlays',
      'brands',
      'descriptions',
      'searches',
      'shoppingSearches',
    ]),
    Lines,
  ),
  service: z.strictObject({
    tickets: z.array(z.strictObject({ category: z.string(), complaints: Lines, replies: Lines, demands: Lines })),
    stalls: Lines,
    tones: z.record(z.string(), z.strictObject({ openings: Lines, pushes: Lines, endings: Lines })),
  }),
});
export type Material = z.infer<typeof Material>;

/** The settings and vocabulary in data/sample. */
export function loadMaterial(): Material {
  const files = Object.keys(Material.shape).map((name) => [name, packageJson('data', 'sample', `${name}.json`)]);
  return parseWith(Material, Object.fromEntries(files), 'data/sample');
}

/** Fills `{name}` with a value, and `{Name}` with the same value capitalised. */
export function fill(phrase: string, values: Readonly<Record<string, string | number>>): string {
  return phrase.replace(/\{(\w+)\}/g, (_, name: string) => {
    const key = name.toLowerCase();
    const value = String(values[key]);
    return key === name ? value : value.charAt(0).toUpperCase() + value.slice(1);
  });
}
