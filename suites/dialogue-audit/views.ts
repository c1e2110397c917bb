import { loadRun } from '../../engine/load.js';
import { FEATURE_NAMES, featureOf, tallyOf } from '../../src/dialogue/features.js';
import { LAPSES } from '../../src/dialogue/lapses.js';
import type { Spoken } from '../../src/dialogue/spoken.js';
import { wordCount } from '../../src/dialogue/turns.js';
import type { Database } from '../../src/store/database.js';
import { createTable } from '../../src/store/views.js';
import { dialogueAudit } from './benchmark.js';

const TEXT = 'VARCHAR';
const ABOUT = { side: TEXT, dialogue_id: TEXT, person: TEXT, simulator: TEXT, system: TEXT, task: TEXT };

const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
const COLUMNS = FEATURE_NAMES.flatMap((name, place) =>
  featureOf(name).family === 'lapses' || name === 'turnsPerDialogue' ? [] : [{ column: snakeCase(name), place }],
);

const aboutOf = (side: string, { id, person, simulator, system, task }: Spoken): object => ({
  side,
  dialogue_id: id,
  person,
  simulator,
  system,
  task,
});

function dialogueRow(side: string, spoken: Spoken): object {
  const { success, ended, turns, lapses } = spoken;
  const tally = tallyOf(spoken);
  return {
    ...{ ...aboutOf(side, spoken), success, ended, turns: turns.length },
    ...Object.fromEntries(LAPSES.map((kind) => [snakeCase(kind), lapses.some((lapse) => lapse.kind === kind)])),
    ...Object.fromEntries(
      COLUMNS.map(({ column, place }) => [column, (tally[2 * place] ?? 0) / (tally[2 * place + 1] ?? 0)]),
    ),
  };
}

function turnRows(side: string, spoken: Spoken): object[] {
  return spoken.turns.map((text, turn) => ({
    ...{ ...aboutOf(side, spoken), turn: turn + 1, heard: spoken.heard[turn], text, words: wordCount(text) },
    sentiment: spoken.sentiments?.[turn],
    lapses: spoken.lapses.flatMap((lapse) => (lapse.turn === turn ? lapse.kind : [])),
  }));
}

/** Every dialogue that was read, and each of its user's turns. */
export async function dialogueAuditViews(db: Database, folder: string): Promise<string[]> {
  const { sides } = loadRun(dialogueAudit, folder);
  function* rows(of: (side: string, spoken: Spoken) => object[]): Iterable<object> {
    for (const [side, all] of Object.entries(sides)) for (const spoken of all) yield* of(side, spoken);
  }
  const dialogues = {
    ...{ ...ABOUT, success: 'BOOLEAN', ended: TEXT, turns: 'INTEGER' },
    ...Object.fromEntries(LAPSES.map((kind) => [snakeCase(kind), 'BOOLEAN'])),
    ...Object.fromEntries(COLUMNS.map(({ column }) => [column, 'DOUBLE'])),
  };
  const turns = {
    ...ABOUT,
    turn: 'INTEGER',
    heard: TEXT,
    text: TEXT,
    words: 'INTEGER',
    sentiment: 'INTEGER',
    lapses: `${TEXT}[]`,
  };
  await createTable(
    db,
    'dialogues',
    dialogues,
    rows((side, spoken) => [dialogueRow(side, spoken)]),
  );
  await createTable(db, 'turns', turns, rows(turnRows));
  return ['dialogues', 'turns'];
}
