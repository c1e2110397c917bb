// What a stored evaluation must look like. Only a folder that is read back is checked, so each schema is built on use.

import { z } from 'zod';
import { CASE, OUTPUT, PLAN, TRAINING } from '../../../engine/records.js';
import { isObject } from '../../../src/base/json.js';
import type { Shapes } from '../../../src/runs/journal.js';
import { isChoiceForecast } from '../../../src/scoring/choices/floor.js';
import { isExpectation } from '../../../src/scoring/floor/forecast.js';
import { SCALES } from '../../../src/scoring/judge.js';
import { PROTOCOLS } from '../../../src/tasks/selection.js';
import { Question, Taxonomy } from '../../../src/trace/taxonomy.js';
import { RECORD } from './records.js';

const byKey = (value: z.ZodType): z.ZodType => z.record(z.string(), value);
const endpoint = (): z.ZodType => z.object({ model: z.string() });

/** As `byKey`, for the many thousands of plain values in a run, at a small part of the cost. */
function plainByKey(expected: string, passes: (value: unknown) => boolean): z.ZodType {
  return z.custom(
    (values) => isObject(values) && Object.values(values).every(passes),
    `Expected ${expected}, by question`,
  );
}

export const evaluationShapes: Shapes = () => {
  const count = z.number().min(0);
  const answers = plainByKey('answers', (value) => typeof value !== 'object');
  const chances = plainByKey('chances from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1);
  const quantiles = byKey(z.tuple([z.number(), z.number(), z.number()]));
  const prediction = z.object({
    answers,
    probabilities: chances.optional(),
    quantiles: quantiles.optional(),
    chances: plainByKey(
      'a list of chances',
      (list) => Array.isArray(list) && list.every((value) => typeof value === 'number' && value >= 0 && value <= 1),
    ).optional(),
    own: answers.optional(),
    second: answers.optional(),
  });
  const tallies = byKey(z.object({ count, sum: z.number() }));
  const target = z.object({
    user: z.string(),
    index: count,
    weight: z.number().positive(),
    pastSize: count,
    questions: z.array(z.string()),
    truth: answers,
    scene: z.object({
      scenario: z.string(),
      time: z.number(),
      timeText: z.string(),
      context: z.object({}),
      turns: z.array(z.object({ role: z.string(), text: z.string() })).optional(),
    }),
  });
  return {
    [PLAN]: z.object({ taxonomy: Taxonomy, questions: z.array(Question), targets: count, practice: count }),
    [CASE]: target,
    [TRAINING]: target,
    [OUTPUT]: prediction.extend({
      reasoning: z.string().optional(),
      failure: z.string().optional(),
      usage: z.object({ input: count, output: count, cost: count }).partial().optional(),
      sent: z.object({ tokens: count, events: count }).optional(),
      cached: count.optional(),
    }),
    [RECORD.floors]: byKey(prediction),
    [RECORD.forecast]: z.object({
      version: count,
      questions: plainByKey('a forecast', isExpectation),
      choices: plainByKey('a forecast', isChoiceForecast).optional(),
    }),
    [RECORD.shown]: z.object({
      tokens: count.nullable(),
      events: count,
      givenUp: count.optional(),
      before: z.array(z.string()),
    }),
    [RECORD.history]: tallies,
    [RECORD.calibrationInputs]: z.object({ history: tallies, baseline: byKey(z.number()) }),
    [RECORD.judge]: z.object({ endpoint: endpoint(), prompts: z.string(), identity: z.string() }),
    [RECORD.marks]: z.record(z.enum(SCALES), z.number().min(1).max(10)).nullable(),
  };
};

/** The settings that scores and reports read. */
export function settingsShape(): z.ZodType {
  const days = z.tuple([z.string(), z.string()]);
  return z.object({
    data: z.object({ name: z.string(), hash: z.string(), language: z.enum(['en', 'zh']), synthetic: z.boolean() }),
    protocol: z.enum(PROTOCOLS),
    periods: z.union([z.object({ history: days, test: days }), z.object({ historyShare: z.number() })]),
    scenarios: z.array(z.string()).optional(),
    seed: z.number(),
    simulator: endpoint(),
    memory: z.string(),
    budget: z.number(),
    repeats: z.number().int().positive(),
    prompts: z.string(),
  });
}
