import { describe, expect, test } from 'vitest';
// @ts-expect-error: the benchmarks are plain JavaScript.
import { dialoguesOf, SIMULATORS } from '../../bench/dialogue-worlds.mjs';
import { between, seeded } from '../../src/base/random.js';
import type { Dialogue } from '../../src/dialogue/dialogue.js';
import { diversityOf } from '../../src/dialogue/diversity.js';
import { FEATURE_NAMES, type FeatureName, tallyOf } from '../../src/dialogue/features.js';
import { cappedAt, type Spoken, spokenOf } from '../../src/dialogue/spoken.js';
import { studyOf } from '../../src/dialogue/study.js';
import { verdictOfStudy } from '../../src/dialogue/talk.js';

const sideOf = (name: string, law: object = {}): Spoken[] =>
  [...dialoguesOf(name, { people: 150, ...law })].map((each) => spokenOf(each as Dialogue));
const faultsOf = (...given: Parameters<typeof studyOf>) =>
  verdictOfStudy(studyOf(...given)).checks.talk.faults.map(({ form }) => form);
const said = (turns: string[], id = 'a'): Spoken => ({ id, turns, heard: [], lapses: [] });
const withoutOutcomes = (side: Spoken[]) => side.map((each) => ({ ...each, success: undefined }));

function figureOf(name: FeatureName, turns: string[]): number {
  const [tally, place] = [tallyOf(said(turns)), 2 * FEATURE_NAMES.indexOf(name)];
  return tally[place]! / tally[place + 1]!;
}

test.each([
  ['politeTurns', 'Thanks a lot', '麻烦你查一下', 'A pleasant film'],
  ['shortTurns', 'not this one', '不要', 'not this one either'],
  ['acknowledgements', 'OK, got it.', '好的，收到', 'OK, cancel it'],
  ['dashes', 'Yes—that one', '对——就是它', 'A well-made film'],
  ['identifiers', 'It is mia_li_3668', '订单号20240131', 'A film from 1999 or the 1980s'],
  ['doubt', 'I’m not sure', '可能是周一', 'A mighty storm'],
  ['certainty', 'Definitely Monday', '肯定是周一', 'On Monday'],
  ['pushback', 'That is not what I asked', '不对，是周一', 'That is it'],
  ['clarifyingQuestions', 'What do you mean?', '什么意思', 'What does it cost?'],
  ['otherQuestions', 'when is it due', '能退吗', 'What do you mean?'],
  ['emotionWords', 'So frustrating', '太失望了', 'Whatever you have'],
  ['blameWords', 'This is your fault', '我要投诉', 'It was my fault'],
  ['changesOfCourse', 'Actually, Tuesday', '算了，换一个', 'It actually works'],
  ['endsWithFarewell', 'Bye', '再见', 'Stand by'],
] as const)('%s is in %j and %j, and not in %j', (name, ...turns) => {
  expect(turns.map((turn) => figureOf(name, [turn]))).toEqual([1, 1, 0]);
});

test('the figures of a whole dialogue', () => {
  const turns = ['I want a refund', 'No', 'Look, I want a refund now please'];
  const names = ['wordsPerTurn', 'openingWords', 'frontLoading', 'lengthVariation', 'repeatedPhrases'] as const;
  expect(names.map((name) => figureOf(name, turns))).toEqual([4, 4, expect.closeTo(5 / 12), 0.75, 0.5]);
});

test('lexical diversity equals its definitions', () => {
  const random = seeded('diversity');
  const choose = (n: number, k: number): number => (k === 0 ? 1 : (n / k) * choose(n - 1, k - 1));
  for (const length of [50, 51, 130]) {
    const words = Array.from({ length }, () => String(between(1, between(1, 60, random), random)));
    const windows = words.slice(49).map((_, start) => new Set(words.slice(start, start + 50)).size / 50);
    const counts = [...new Set(words)].map((word) => words.filter((each) => each === word).length);
    const sum = (values: number[]) => values.reduce((a, b) => a + b);
    expect(diversityOf(words)).toEqual({
      mattr: expect.closeTo(sum(windows) / windows.length, 9),
      hdd: expect.closeTo(sum(counts.map((count) => 1 - choose(length - count, 42) / choose(length, 42))) / 42, 9),
      yuleK: expect.closeTo((1e4 * (sum(counts.map((count) => count ** 2)) - length)) / length ** 2, 9),
    });
  }
  expect(diversityOf(['too', 'short'])).toBeUndefined();
});

describe('against made-up people', () => {
  const real = sideOf('real');

  test.each(['en', 'zh'])('a perfect simulator is close in %s, and cannot be told apart', (language) => {
    const [theirs, ours] = ['real', 'simulated'].map((side) =>
      withoutOutcomes(sideOf(side, { language, people: 300 })),
    );
    const study = studyOf(theirs!, ours!);
    expect(verdictOfStudy(study).checks.talk.finding).toBe('close');
    expect(Math.abs(study.discrimination!.auc.value - 0.5)).toBeLessThan(0.07);
  });

  test.each([
    'half again as wordy',
    'never blames',
    'starts each turn with a capital',
    'loops in 15%',
    'easier on the agent',
  ])('one that is planted as "%s" is named', (name) =>
    expect(faultsOf(real, sideOf('simulated', SIMULATORS[name][1]))).toContain(SIMULATORS[name][0]),
  );

  test('agents in the wrong order, and tasks of the wrong difficulty, are named where success in all is right', () => {
    const many = { people: 500, turns: 1, words: 2 };
    const faults = faultsOf(sideOf('real', many), sideOf('simulated', { ...many, order: -1, difficulty: 0 }));
    expect(faults).toEqual(expect.arrayContaining(['order', 'tasks']));
    expect(faults).not.toContain('success');
  });

  test("a cap on turns is not taken for the simulator's own brevity", () => {
    const capped = sideOf('simulated').map((each) => cappedAt(each, 2));
    expect(faultsOf(real, capped)).toEqual([]);
    expect(
      faultsOf(
        real,
        capped.map((each) => ({ ...each, ended: undefined })),
      ),
    ).toContain('turnsPerDialogue');
  });

  test('nor is another mix of agents, to whom people talk differently', () => {
    const mixed = (side: string, people: number[]) =>
      withoutOutcomes(
        [4, 16].flatMap((words, at) =>
          sideOf(`${side}${at}`, { words, people: people[at] }).map((each) => ({ ...each, system: `s${at}` })),
        ),
      );
    const [theirs, ours] = [mixed('real', [120, 30]), mixed('simulated', [50, 100])];
    expect(faultsOf(theirs, ours)).toEqual([]);
    expect(faultsOf(theirs, ours, true)).toContain('wordsPerTurn');
  });
});

test("the discriminator cannot learn a person's own words, since their dialogues are held out together", () => {
  const side = (name: string, isNamed: boolean) =>
    Array.from({ length: 300 }, (_, at) => {
      const person = `${name}${String.fromCharCode(97 + (at % 20))}`;
      return { ...said([`hello from ${person}`], `${name}${at}`), person: isNamed ? person : undefined };
    });
  const aucOf = (isNamed: boolean) => studyOf(side('x', isNamed), side('y', isNamed)).discrimination!.auc.value;
  expect(aucOf(false)).toBeGreaterThan(0.95);
  expect(Math.abs(aucOf(true) - 0.5)).toBeLessThan(0.2);
});

test('in a language that the lists cannot read, their features are left out and not called close', () => {
  const side = Array.from({ length: 60 }, (_, at) =>
    said([`Llevo ${at} semanas esperando el pedido y nadie responde`], `${at}`),
  );
  const { features, notes } = studyOf(side, side);
  expect([features.politeTurns, features.wordsPerTurn?.real?.measure.value, notes.length]).toEqual([undefined, 9, 1]);
});
