import { groupBy, remembered } from '../../base/collections.js';
import { InputError } from '../../base/errors.js';
import type { Feedback } from '../../base/feedback.js';
import { canonicalJson } from '../../base/json.js';
import { counted } from '../../base/strings.js';
import { folded, quoted } from '../../store/tables/table.js';
import { splitChoices, withChoicesSettled } from '../../tasks/choices.js';
import { type Question, questionsIn } from '../../trace/taxonomy.js';
import type { Marked } from '../answer-set.js';
import { readEntries, type Targets } from './entries.js';
import { type Entry, predictionOf } from './entry.js';

const MOST_NAMED = 3;

/** A file's answers by target id. An id that is no target's is refused or, with `skipBad`, named and left out. */
export async function readPredictions(
  file: string,
  targets: Targets,
  options: Feedback & { skipBad?: boolean } = {},
): Promise<Map<string, Marked>> {
  const entries = await readEntries(file, targets, options);
  const ids = new Map(targets.cases.map((target) => [target.id, target]));
  const unknown = entries.filter(({ id }) => !ids.has(id));
  if (unknown.length > 0) {
    const fault = `${counted(unknown.length, 'prediction')} of ${entries.length} matched no target: ${named(unknown)}.`;
    if (!options.skipBad || unknown.length === entries.length) {
      throw new InputError(
        `${fault} Use the data and the flags that made the targets (omni targets lists them; the authors' are those of --protocol official), or --skip-bad to leave these out.`,
      );
    }
    options.onNotice?.(`Left out: ${fault}`);
  }
  const questionOf = questionFinder(targets);
  const predictions = new Map<string, Marked>();
  const repeated: Entry[] = [];
  for (const [id, copies] of groupBy(entries, (entry) => entry.id)) {
    const target = ids.get(id);
    if (!target) continue;
    for (const entry of copies) {
      const { rest, join } = splitChoices(entry, target, (key, wanted) => {
        throw new InputError(`${entry.place}: ${key} cannot be read. Give ${wanted}.`);
      });
      const prediction = withChoicesSettled(target, join(predictionOf(rest, questionOf)), 'file');
      const earlier = predictions.get(id);
      if (earlier && canonicalJson(earlier) !== canonicalJson(prediction)) {
        throw new InputError(
          `${entry.place} repeats ${quoted(id)} with other answers than ${copies[0]?.place}. Keep one.`,
        );
      }
      if (earlier) repeated.push(entry);
      predictions.set(id, prediction);
    }
  }
  if (repeated.length > 0) {
    options.onNotice?.(`${counted(repeated.length, 'exact repeat')} counted once: ${named(repeated)}.`);
  }
  return predictions;
}

function named(entries: readonly Entry[]): string {
  const first = entries.slice(0, MOST_NAMED).map(({ id, place }) => `${quoted(id)} (${place})`);
  return first.join(', ') + (entries.length > MOST_NAMED ? ' and others' : '');
}

/** Finds a question in any letter case. One that only another protocol asks is passed over. */
function questionFinder({ questions, taxonomy }: Targets): (key: string, place: string) => Question | undefined {
  const all = questionsIn(taxonomy).map(({ key }) => key);
  const asked = new Map(questions.map((question) => [question.key, question]));
  const spellings = new Map(all.map((key) => [key, key]));
  return (key, place) =>
    asked.get(
      remembered(spellings, key, () => {
        const known = all.find((each) => folded(each) === folded(key));
        if (known !== undefined) return known;
        throw new InputError(`${place}: ${quoted(key)} is not a question. Use: ${[...asked.keys()].join(', ')}.`);
      }),
    );
}
