// One case as a reader sees it, in one run or in two side by side.
import type { AnswerRow, Entry, Guide, Outcome, Part, ShownExchange, Turn } from '../cases/types.js';
import { labelOf, type Tally } from './catalogue.js';
import { awaited, type Child, element, fold } from './dom.js';
import { countText, indented } from './text.js';

/** A case in one run. */
export interface Side {
  name: string;
  entry: Entry;
  /** Or why there are none. */
  exchanges(): Promise<readonly ShownExchange[] | string>;
}

const SIGNS: Readonly<Record<Outcome, string>> = { hit: '✓ ', miss: '✗ ', unanswered: '? ', ungraded: '', open: '' };
/** A longer result of a tool is folded. */
const SHORT_RESULT = 8;
/** With more requests than this, each is folded. */
const FEW_EXCHANGES = 2;
const GIST = 100;

/** Each has a sign as well as a colour. */
export function marks(tally: Tally): HTMLElement[] {
  return tally.map(([text, outcome]) => element('span', `mark ${outcome}`, SIGNS[outcome] + text));
}

const heading = (text: string): HTMLElement => element('h3', '', text);
const isSame = (values: readonly unknown[]): boolean => new Set(values.map((each) => JSON.stringify(each))).size === 1;

/** A long text scrolls in its box, which the keyboard must reach. */
function textBox(text: string): HTMLElement {
  return Object.assign(element('pre', '', element('code', '', indented(text))), { tabIndex: 0 });
}

function timelineOf({ scene, before }: Entry): HTMLElement {
  const fields = element(
    'dl',
    '',
    ...scene.flatMap(([name, text]) => [element('dt', '', name), element('dd', '', text)]),
  );
  if (before.length === 0) return fields;
  const now = element('div', 'now', element('strong', '', 'This scene'), fields);
  return element('div', 'timeline', element('ol', '', ...before.map((text) => element('li', '', text))), now);
}

function answersTable(guide: Guide, sides: readonly Side[]): HTMLElement {
  const { headings = ['Question', 'Answer', 'Truth'], words: [hit, miss] = ['hit', 'miss'] } = guide;
  const words = { hit, miss, unanswered: 'unanswered', ungraded: 'not graded', open: '' };
  const rows = sides[0]?.entry.answers ?? [];
  const hasTruths = rows.some((row) => row[2] !== '');
  const isPair = sides.length > 1;
  const answerCell = ([, answer, , outcome]: AnswerRow): HTMLElement =>
    element('td', '', answer && `${answer} `, ...marks(words[outcome] ? [[words[outcome], outcome]] : []));
  const names = [
    headings[0],
    ...sides.map(({ name }) => (isPair ? name : headings[1] || 'Result')),
    ...(hasTruths ? [headings[2]] : []),
  ];
  const lines = rows.map(([question, , truth], place) => {
    const given = sides.flatMap(({ entry }) => entry.answers.slice(place, place + 1));
    const look = isPair ? (isSame(given.map((row) => row[3])) ? '' : 'differs') : given[0]?.[3];
    return element(
      'tr',
      look,
      element('td', '', labelOf(guide, question)),
      ...given.map(answerCell),
      hasTruths && element('td', '', truth),
    );
  });
  const head = element('thead', '', element('tr', '', ...names.map((name) => element('th', '', name))));
  return element('table', '', head, element('tbody', '', ...lines));
}

function resultOf(result: string): HTMLElement {
  const lines = indented(result).split('\n').length;
  const isShort = lines <= SHORT_RESULT && result.length <= 80 * SHORT_RESULT;
  return fold('', [lines > 1 ? `Result, ${countText(lines)} lines` : 'Result'], () => textBox(result), isShort);
}

function turnItem({ side, who, text, result, note, isFault }: Turn): HTMLElement {
  return element(
    'li',
    `turn ${side}${isFault ? ' faulty' : ''}`,
    element('strong', '', who),
    side === 'tool' ? textBox(text) : element('div', '', text || '(nothing)'),
    result !== undefined && resultOf(result),
    note && element('small', isFault ? 'problem' : '', isFault ? SIGNS.miss + note : note),
  );
}

/** What came back is open. A prompt is long, and the raw forms repeat the rest. */
function partFold([kind, label, text]: Part, isTroubled: boolean): HTMLElement {
  if (!text) return element('p', 'problem', label);
  const size = element('small', '', ` ${countText(text.length)} characters`);
  const isOpen = kind === 'reply' || kind === 'reasoning' || (isTroubled && kind === 'response');
  return fold(`part ${kind}`, [label, size], () => textBox(text), isOpen);
}

function exchangeFolds(exchanges: readonly ShownExchange[]): HTMLElement[] {
  return exchanges.map(({ title, parts, problem, cost }, place) => {
    const body = (): HTMLElement =>
      element(
        'div',
        '',
        problem && element('p', 'problem', problem),
        ...parts.map((part) => partFold(part, Boolean(problem))),
        cost && element('p', 'status', cost),
      );
    const isOpen = exchanges.length <= FEW_EXCHANGES;
    // A session's requests all have one title.
    const gist = problem ?? parts.find(([kind]) => kind === 'reply')?.[2] ?? '';
    const summary = [
      `${place + 1}. ${title}`,
      !isOpen && element('small', problem ? 'problem' : '', ` ${gist.slice(0, GIST)}`),
    ];
    return fold('exchange', summary, body, isOpen);
  });
}

export function caseBody(guide: Guide, sides: readonly Side[]): Child[] {
  const entries = sides.map(({ entry }) => entry);
  const [first] = entries;
  if (!first) return [];
  const beside = (show: (side: Side) => Child): Child =>
    sides.length === 1
      ? show(sides[0] as Side)
      : element('div', 'sides', ...sides.map((side) => element('div', '', element('h4', '', side.name), show(side))));
  const part = (title: string, isThere: (entry: Entry) => unknown, body: () => Child): Child[] =>
    entries.some(isThere) ? [heading(title), body()] : [];
  const isOneScene = isSame(entries.map(({ scene, before }) => [scene, before]));
  const isOneTruth = isSame(entries.map(({ answers }) => answers.map(([question, , truth]) => [question, truth])));
  return [
    ...part(
      first.before.length > 0 ? 'Timeline' : first.turns ? 'Summary' : 'Scene',
      ({ scene }) => scene.length,
      () => (isOneScene ? timelineOf(first) : beside(({ entry }) => timelineOf(entry))),
    ),
    ...part(
      guide.headings ? 'Results' : 'Answers',
      ({ answers }) => answers.length,
      () => (isOneTruth ? answersTable(guide, sides) : beside((side) => answersTable(guide, [side]))),
    ),
    ...part(
      'Reasoning',
      ({ reasoning }) => reasoning,
      () => beside(({ entry }) => element('p', 'reasons', entry.reasoning ?? 'It gave none.')),
    ),
    ...part(
      'Transcript',
      ({ turns }) => turns?.length,
      () => beside(({ entry }) => element('ol', 'turns', ...(entry.turns ?? []).map(turnItem))),
    ),
    heading('Prompts and replies'),
    beside((side) =>
      awaited(
        side.exchanges().then((all) => (typeof all === 'string' ? [element('p', 'status', all)] : exchangeFolds(all))),
      ),
    ),
  ];
}
