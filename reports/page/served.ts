// The viewer's pages. They ask its server for cases, and follow runs that are still going.
import type { Guide, ShownExchange } from '../cases/types.js';
import type { Side } from './case.js';
import { explore, type Opened, type Source } from './explore.js';

/** What the server says of a run's cases as a whole. */
export interface Outline {
  title: string;
  guide: Guide;
  others: readonly string[];
  /** It changes whenever the cases do. */
  version: string;
}

export type ServedCase = Omit<Opened, 'sides'> & { sides: Omit<Side, 'exchanges'>[] };

const POLL_MS = 2000;
const run = new URLSearchParams(location.search).get('name') ?? '';

async function asked<T>(path: string, parameters: Record<string, string | number> = {}): Promise<T> {
  const query = new URLSearchParams(
    Object.entries({ name: run, ...parameters }).map(([name, value]) => [name, String(value)]),
  );
  const response = await fetch(`/api/${path}?${query}`).catch(() => {
    throw new Error('The viewer is not answering. Start omni view again, and this page will go on.');
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function servedSource({ guide, others }: Outline): Source {
  const filtered = (query: URLSearchParams) => ({ filters: String(query) });
  return {
    guide,
    others,
    menus: (query) => asked('menus', filtered(query)),
    find: (query, from, count) => asked('cases', { ...filtered(query), from, count }),
    async open(title, query) {
      const opened = await asked<ServedCase | null>('case', { ...filtered(query), title });
      if (!opened) return undefined;
      const sides = opened.sides.map((side) => ({
        ...side,
        async exchanges() {
          const all = await asked<ShownExchange[]>('exchanges', { name: side.name, title });
          return all.length > 0 ? all : 'The run has none for this case: it asked no model, or had --no-exchanges.';
        },
      }));
      return { ...opened, sides };
    },
  };
}

/** Keeps a part of the page as the server has it now. The server escapes all that it sends. */
function follower(holder: HTMLElement, path: string): () => Promise<void> {
  let shown = '';
  return async () => {
    const html = await asked<string>(path);
    if (html === shown) return;
    shown = html;
    const focused = holder.contains(document.activeElement) && document.activeElement?.getAttribute('href');
    holder.innerHTML = html;
    [...holder.querySelectorAll('a')]
      .find((each) => each.getAttribute('href') === focused)
      ?.focus({ preventScroll: true });
  };
}

function casesFollower(root: HTMLElement): () => Promise<void> {
  let shown: { source: Source; version: string; refresh(): Promise<void> } | undefined;
  return async () => {
    const outline = await asked<Outline | null>('outline');
    if (!outline) return root.previousElementSibling?.replaceChildren('The run has yet to choose them all.');
    const { title, guide, others, version } = outline;
    root.closest('section')?.querySelector('h2')?.replaceChildren(title);
    root.previousElementSibling?.replaceChildren(guide.about);
    if (!shown) {
      const source = servedSource(outline);
      shown = { source, version, refresh: explore(root, source) };
    } else if (shown.version !== version && !root.hasAttribute('aria-busy')) {
      Object.assign(shown.source, { guide, others });
      shown.version = version;
      await shown.refresh();
    }
  };
}

const trouble = document.querySelector('[role=alert]') as HTMLElement;
const followers = [
  ...[...document.querySelectorAll<HTMLElement>('[data-follows]')].map((each) =>
    follower(each, each.dataset.follows ?? ''),
  ),
  ...[...document.querySelectorAll<HTMLElement>('.explorer')].map(casesFollower),
];

async function poll(isFirst = false): Promise<void> {
  try {
    if (isFirst || !document.hidden) for (const follow of followers) await follow();
    trouble.textContent = '';
  } catch (error) {
    const { message } = error as Error;
    if (trouble.textContent !== message) trouble.textContent = message;
  }
  setTimeout(poll, POLL_MS);
}
void poll(true);
