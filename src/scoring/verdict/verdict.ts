import { at, groupBy } from '../../base/collections.js';
import { significant } from '../../base/significant.js';
import { counted, withCommas } from '../../base/strings.js';
import { type Interval, MIN_CLUSTERS } from '../inference.js';
import { roundedFigure } from '../measure.js';
import { type Finding, findingOf, type Judged, judged, usersToSettle } from './findings.js';
import type { Check, Probe, Wording } from './probe.js';
import { CHECK_NAMES, CHECKS, type CheckName, gapIn, personMatch, type Totals } from './totals.js';
import { fieldName, quoted, series } from './words.js';

/** One gap that is both shown and large enough to matter. */
export interface Fault {
  /** Follows "It". */
  text: string;
  /** Which figure it is, such as `rate` or `spread`. */
  form: string;
  questions: string[];
  field?: string;
  real: number;
  simulated: number;
  /** 95%, of simulated less real. */
  interval: Interval | null;
}

export interface CheckResult {
  finding: Finding;
  /** What a simulator that passes is fit for. */
  use: string;
  /** The card's words: the worst faults, or what could have been missed. */
  text: string;
  /** The worst first. */
  faults: Fault[];
  /** How many figures were tested. */
  tested: number;
  /** The mean squared gap, in margins. */
  size: { value: number | null; interval: Interval | null };
  /** Where it is unclear: about how many users would settle it. */
  usersNeeded?: number;
}

export interface Verdict {
  /** One plain sentence. */
  headline: string;
  /** The checks that found one. */
  faults: CheckName[];
  checks: Record<CheckName, CheckResult>;
  /** 100 for a perfect simulator, and 0 for one that treats everyone alike. */
  personMatch: { value: number | null; interval: Interval | null };
}

type Told = Omit<Check, 'probes'>;

const MOST_TOLD = 3;
const UNMEASURED = { value: null, interval: null };

const wordingOf = (check: Told, { probe }: Judged): Wording => check.wordings[probe.form] as Wording;
const short = (value: number): number => significant(value, 4);

/** A gap in a common action comes before one as many margins wide in a rare one. */
function gravity({ probe, reading }: Judged): number {
  const margins = Math.abs(reading.gap) / probe.margin;
  return probe.form === 'skipped' ? probe.mass * margins ** 3 : probe.mass * (probe.isError ? margins : margins ** 2);
}

function faultsOf(check: Told, all: readonly Judged[]): Fault[] {
  return all
    .filter(({ finding }) => finding === 'fault')
    .sort((a, b) => gravity(b) - gravity(a))
    .map((each) => {
      const { probe, reading, interval } = each;
      return {
        text: wordingOf(check, each).fault(probe, reading),
        form: probe.form,
        questions: probe.questions,
        field: probe.field,
        real: short(reading.real),
        simulated: short(reading.simulated),
        interval: interval && [short(interval[0]), short(interval[1])],
      };
    });
}

/** The worst fault of each form, so that a hundred wrong means do not hide a narrow spread. */
function faultsText(all: readonly Fault[]): string {
  // A pool or a typical value mostly repeats what a rate or a mean has told.
  const isTold = ({ questions }: Fault): boolean =>
    all.some(({ form, questions: [key = ''] }) => ['rate', 'mean'].includes(form) && questions.includes(key));
  const faults = all.filter((fault) => !(['pool', 'typical'].includes(fault.form) && isTold(fault)));
  const heads = [...groupBy(faults, ({ form }) => form).values()].map((alike) => at(alike, 0));
  const told = heads.length > 1 ? heads.slice(0, MOST_TOLD) : faults.slice(0, 2);
  const more = faults.length - told.length;
  const rest = more > 0 ? [`It has ${counted(more, 'more such fault')}.`] : [];
  return [...told.map(({ text }) => `It ${text}.`), ...rest].join(' ');
}

/** In tolerances. A bound past this can lie beyond what the figure could ever be. */
const FAR_OFF = 8;

/** How large a fault could have been missed, told by the figure that matters most among some. */
function missedText(check: Told, some: readonly Judged[]): string {
  const doubt = ({ probe, reach }: Judged): number => (probe.mass * reach) / probe.tolerance;
  const worst = some.reduce((most, next) => (doubt(next) > doubt(most) ? next : most));
  const { subject, size } = wordingOf(check, worst);
  if (worst.reach > FAR_OFF * worst.probe.tolerance) return `${subject(worst.probe)} could be far off`;
  return `${subject(worst.probe)} could be off by up to ${size(worst.reach, worst.probe, worst.reading)}`;
}

function closeText(check: Told, all: readonly Judged[]): string {
  const close = all.filter(({ finding }) => finding === 'close');
  const open = all.filter(({ finding, probe }) => finding !== 'close' && probe.mass > 0);
  const fields = [...new Set(close.flatMap(({ probe }) => fieldName(probe) ?? []))].map(quoted);
  const where = fields.length > 0 ? ` for ${series(fields, 'and')}` : '';
  const text = `No gap that matters was found${where}, though ${missedText(check, close)}.`;
  const [first] = open.toSorted((a, b) => b.probe.mass - a.probe.mass);
  if (!first) return text;
  const others = open.length > 1 ? ` and ${counted(open.length - 1, 'other figure')}` : '';
  return `${text} There is too little data on ${wordingOf(check, first).subject(first.probe)}${others}.`;
}

/** Decides any check, also one that a benchmark keeps to itself. The probes' users are places in `names`. */
export function resultOf(check: Told, probes: readonly Probe[], names: readonly string[]): CheckResult {
  const users = names.length;
  const all = judged(probes);
  const tested = all.filter(({ finding }) => finding !== 'untested');
  const finding = findingOf(all);
  const faults = faultsOf(check, all);
  const size = finding === 'untested' ? UNMEASURED : roundedFigure(gapIn(probes, names));
  const result = (text: string): CheckResult => ({
    finding,
    use: check.use,
    text,
    faults,
    tested: tested.length,
    size,
  });
  if (finding === 'fault') return result(faultsText(faults));
  if (finding === 'close') return result(closeText(check, all));
  if (finding === 'untested') {
    const isFew = users < MIN_CLUSTERS || all.length > 0;
    return result(`It needs ${isFew ? `answers from ${MIN_CLUSTERS} users or more` : check.needs}.`);
  }
  const suspects = tested.filter(({ isSuspect }) => isSuspect);
  const open = tested.filter((each) => each.finding === 'unclear');
  const doubtful = [suspects, open].find((some) => some.length > 0) ?? tested;
  const usersNeeded = usersToSettle(all, users);
  const text = `No fault was shown, but ${missedText(check, doubtful)}. About ${withCommas(usersNeeded)} users would tell.`;
  return { ...result(text), usersNeeded };
}

export function headlineOf(results: readonly CheckResult[], users: number): string {
  const having = (finding: Finding): CheckResult[] => results.filter((result) => result.finding === finding);
  const usesOf = (finding: Finding): string[] => having(finding).map(({ use }) => use);
  const uses = (finding: Finding, last: 'and' | 'or'): string => `for ${series(usesOf(finding), last)}`;
  const worst = having('fault')[0]?.faults[0];
  if (worst) return `This simulator is not fit ${uses('fault', 'or')}: it ${worst.text}.`;
  const unclear = having('unclear');
  if (having('close').length > 0) {
    const rest = unclear.length > 0 ? `, but it would take more users to vouch ${uses('unclear', 'or')}` : '';
    return `No fault was found: this simulator is fit ${uses('close', 'and')}${rest}.`;
  }
  if (unclear.length > 0) {
    const needed = withCommas(Math.min(...unclear.map(({ usersNeeded = 0 }) => usersNeeded)));
    return `No fault was shown, but ${counted(users, 'user')} are too few to call this simulator fit for anything: it would take about ${needed}.`;
  }
  return users > 0 && users < MIN_CLUSTERS
    ? `Whether this simulator can be trusted could not be told: that takes at least ${MIN_CLUSTERS} users, and this has ${users}.`
    : 'Whether this simulator can be trusted could not be told: too few yes-or-no questions or amounts were answered.';
}

const byCheck = (of: (name: CheckName) => CheckResult): Verdict['checks'] =>
  Object.fromEntries(CHECK_NAMES.map((name) => [name, of(name)])) as Verdict['checks'];

export function verdictOf(totals: Totals): Verdict {
  const checks = byCheck((name) => resultOf(CHECKS[name], totals.checks[name] ?? [], totals.users));
  return {
    headline: headlineOf(Object.values(checks), totals.users.length),
    faults: CHECK_NAMES.filter((name) => checks[name].finding === 'fault'),
    checks,
    personMatch: roundedFigure(personMatch(totals)),
  };
}

/** For answers from which nothing can be concluded. `why` stands on each line of the card. */
export function noVerdict(headline: string, why: string): Verdict {
  const untested = { finding: 'untested', text: why, tested: 0, size: UNMEASURED } as const;
  const checks = byCheck((name) => ({ ...untested, use: CHECKS[name].use, faults: [] }));
  return { headline, faults: [], checks, personMatch: UNMEASURED };
}
