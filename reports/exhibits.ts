// Tables and figures as they leave a report: each with a name and a caption that stand without it.

import { hashOf } from '../src/base/hash.js';
import { counted } from '../src/base/strings.js';
import { uniqueNames } from './blocks.js';
import { listed } from './format.js';
import type { Attributed, Block, Chart, Report, Table } from './report.js';

export interface Exhibit {
  block: Table | Chart;
  /** For its file and its label. It is unique among the report's tables, or among its charts. */
  name: string;
  caption: string;
  /** That its data is not real, where that is so. */
  remark?: string;
}

const MOST_NAMED = 3;
const LONGEST_PART = 60;

/** A plug-in goes by its file's name: its folder means nothing in print, and can name a person. */
export function withoutFolders(model: string): string {
  return model.replace(/[^\s:(]*[/\\](?=[^\s/\\]+\.(?:[cm]?[jt]s|py)\b)/g, '');
}

/** The subject of figures that several models share. */
export function modelsSubject(models: readonly string[]): string {
  const distinct = [...new Set(models.map(withoutFolders))].sort();
  return distinct.length > MOST_NAMED ? counted(distinct.length, 'model') : listed(distinct);
}

/** Where letters are lost, a hash keeps two long or two Chinese names apart. */
function slugOf(text: string): string {
  const slug = (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-');
  const isWhole = slug.length <= LONGEST_PART && !/(?![a-z])\p{L}/iu.test(text);
  return isWhole ? slug : `${slug.slice(0, LONGEST_PART)}-${hashOf(text).slice(0, 6)}`;
}

const sentence = (text: string): string => text.replace(/(?<![.?])$/, '.');

/** Such as `The data is synthetic.` or `locomo is synthetic.` It is never said of figures from other data. */
function syntheticRemark({ notices }: Report, { subject = '', published }: Attributed): string | undefined {
  const names = notices
    .flatMap((notice) => /^(.*?) is synthetic[:.]/.exec(notice)?.[1] ?? [])
    .filter((name) => name.startsWith('The ') || subject.includes(name));
  if (names.length === 0 || published === true) return undefined;
  if (published) return 'Our own figures are from synthetic data, and the published ones from real people.';
  return names.map((name) => `${name} is synthetic.`).join(' ');
}

interface Placed extends Attributed {
  block: Table | Chart;
  heading: string;
}

function placed(blocks: readonly Block[], heading: string, outer: Attributed): Placed[] {
  return blocks.flatMap((block) => {
    const own = { subject: block.subject ?? outer.subject, published: block.published ?? outer.published };
    if (block.kind === 'folded') return placed(block.blocks, block.summary, own);
    return block.kind === 'table' || block.kind === 'chart' ? [{ block, heading, ...own }] : [];
  });
}

export function exhibitsOf(report: Report): Exhibit[] {
  const all = report.sections.flatMap(({ title, blocks, subject = report.subject, published }) =>
    placed(blocks, title, { subject, published }),
  );
  const stemOf = ({ block, heading, subject = '', published }: Placed): string =>
    `${slugOf(block.id ?? block.title ?? heading)}-${published === true ? '' : slugOf(withoutFolders(subject))}`;
  const nameFor = { table: uniqueNames(Number.POSITIVE_INFINITY), chart: uniqueNames(Number.POSITIVE_INFINITY) };
  return all.map((each) => {
    const { block, heading, subject = report.title, published } = each;
    const hasTwin = all.some(
      (other) => other.block.kind === block.kind && other.heading !== heading && stemOf(other) === stemOf(each),
    );
    const title = block.title ?? heading;
    const whose = published === true || title.includes(subject) ? '' : withoutFolders(subject);
    const remark = syntheticRemark(report, each);
    const lead = /[.?]$/.test(title) ? [title, whose] : [[title, whose].filter(Boolean).join(': ')];
    return {
      block,
      name: nameFor[block.kind](`${stemOf(each)}-${hasTwin ? slugOf(heading) : ''}`),
      caption: [...lead.filter(Boolean).map(sentence), block.kind === 'table' ? block.note : block.caption, remark]
        .filter(Boolean)
        .join(' '),
      remark,
    };
  });
}

export function figuresOf(report: Report): (Exhibit & { block: Chart })[] {
  return exhibitsOf(report).flatMap(({ block, ...rest }) => (block.kind === 'chart' ? [{ block, ...rest }] : []));
}
