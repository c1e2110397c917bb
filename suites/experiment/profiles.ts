// People from a table, with a profile each and no timeline.
import { basename, extname } from 'node:path';
import { InputError } from '../../src/base/errors.js';
import type { Feedback } from '../../src/base/feedback.js';
import { hashOf } from '../../src/base/hash.js';
import { parseWith } from '../../src/base/read.js';
import { oneLine } from '../../src/base/strings.js';
import { languageOf } from '../../src/store/language.js';
import { peopleAlone } from '../../src/store/people.js';
import { binaryOf } from '../../src/store/tables/infer-taxonomy.js';
import { personalIn } from '../../src/store/tables/screen/personal.js';
import { readTable } from '../../src/store/tables/small.js';
import { quoted } from '../../src/store/tables/table.js';
import type { Dataset, Manifest } from '../../src/store/types.js';
import type { Person } from '../../src/trace/event.js';
import { Taxonomy } from '../../src/trace/taxonomy.js';
import { textIn } from '../../src/trace/values.js';
import { checkApart, columnAmong, readFields } from './columns.js';

export interface ProfileOptions extends Feedback {
  user?: string;
  profile?: readonly string[];
  flags?: readonly string[];
  amounts?: readonly string[];
  wording?: Readonly<Record<string, string>>;
}

const SCENARIO = 'scene';
const SAMPLE = 1000;

function taxonomyOf({ flags = [], amounts = [], wording = {} }: ProfileOptions): Taxonomy {
  const stray = Object.keys(wording).find((name) => ![...flags, ...amounts].includes(name));
  if (stray !== undefined)
    throw new InputError(`--wording names ${quoted(stray)}, which is not asked. Add it to --flags or --amounts.`);
  const question = (name: string, own: object): object => ({
    ...{ key: name, action: name, label: name.replaceAll('_', ' '), ...own },
    ...(Object.hasOwn(wording, name) && { text: wording[name] }),
  });
  const questions = [
    ...flags.map((name) => question(name, binaryOf({ name, isAction: false }, false, SCENARIO))),
    ...amounts.map((name) =>
      question(name, {
        kind: 'number',
        text: { en: `What will the user's "${name}" be?`, zh: `用户的“${name}”会是多少？` },
        truth: { action: name, fields: ['value'] },
      }),
    ),
  ];
  const scenario = { key: SCENARIO, label: { en: 'What the user meets', zh: '用户面前的内容' }, fields: [], questions };
  return parseWith(Taxonomy, { name: 'profiles', scenarios: [scenario] }, '--flags and --amounts');
}

async function readPeople(file: string, options: ProfileOptions): Promise<Person[]> {
  const { onNotice, signal, profile, flags = [], amounts = [] } = options;
  checkApart([
    ['--user', options.user],
    ...flags.map((name) => ['--flags', name] as const),
    ...amounts.map((name) => ['--amounts', name] as const),
    ...(profile ?? []).map((name) => ['--profile', name] as const),
  ]);
  let user: string | undefined;
  let shown: readonly string[] = [];
  const kindsOf = (columns: readonly string[]): Record<string, 'id'> => {
    user = options.user ?? columnAmong(columns, ['user', 'user_id', 'id']);
    const others = columns.filter((column) => !columnAmong([user ?? '', ...flags, ...amounts], [column]));
    const outcome = columnAmong(columns, [...flags, ...amounts]);
    if (outcome !== undefined && !profile)
      throw new InputError(
        `${file} holds the outcome ${quoted(outcome)}, so other columns may tell what happened too. Name those that were known beforehand with --profile, from: ${oneLine(others.join(', '))}.`,
      );
    shown = profile ?? others;
    return user === undefined ? {} : { [user]: 'id' };
  };
  const required = [...(profile ?? []), ...(options.user ? [options.user] : [])];
  const { rows } = await readTable(file, kindsOf, { required, onNotice, signal });
  const values = shown.length > 0 ? await readFields(file, shown, options) : [];
  const ids = new Set<string>();
  const named = rows.map(({ place, cells }, row) => {
    const id = user === undefined ? String(row + 1) : cells[user];
    if (!id) throw new InputError(`${place}: ${quoted(user ?? '')} is empty. Fill it in, or remove the row.`);
    if (ids.has(id))
      throw new InputError(
        `${place}: the user ${quoted(id)} comes twice. Give one row for each, or import a log with omni import.`,
      );
    ids.add(id);
    return { id, cells: values[row] ?? {} };
  });
  const keys = [...new Set(values.flatMap(Object.keys))].sort();
  const kept = keys.filter((key) => {
    const sample = named.slice(0, SAMPLE).map(({ cells }) => textIn(cells[key]) || null);
    const held = !profile && personalIn(key, sample, user === undefined ? new Set() : ids);
    if (held)
      onNotice?.(
        `${quoted(key)} holds ${held}, so it is kept out of the profiles, which go to a model's provider. To show it, name it in --profile.`,
      );
    return !held;
  });
  const lineOf = (key: string, text: string): string[] =>
    text ? [`${key.replaceAll('_', ' ')}: ${oneLine(text)}`] : [];
  return named.map(({ id, cells }) => ({
    id,
    profile: kept.flatMap((key) => lineOf(key, textIn(cells[key]))).join('\n'),
  }));
}

export async function openProfiles(file: string, options: ProfileOptions): Promise<Dataset> {
  const taxonomy = taxonomyOf(options);
  const people = (await readPeople(file, options))
    .map((person) => ({ person, bytes: Buffer.from(person.id) }))
    .sort((a, b) => Buffer.compare(a.bytes, b.bytes))
    .map(({ person }) => person);
  const texts = people.slice(0, SAMPLE).map(({ profile }) => profile.replace(/^.*?: /gm, ''));
  const manifest: Manifest = {
    format: 'omni-dataset',
    version: 1,
    name: basename(file, extname(file)),
    hash: hashOf([people, taxonomy]),
    language: languageOf(texts.join('\n')),
    synthetic: false,
    taxonomy,
    users: people.length,
    events: 0,
    skipped: {},
    source: { format: 'profiles', folder: false },
  };
  return peopleAlone(manifest, people);
}
