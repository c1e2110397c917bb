import Mustache from 'mustache';

/** The values that a name is looked for in, innermost first. */
interface Scope {
  readonly values: unknown;
  readonly outer: Scope | undefined;
}

type Filler = (scope: Scope) => string;

const has = (values: unknown, name: string): values is Record<string, unknown> =>
  typeof values === 'object' && values !== null && name in values;

function finderOf(name: string): (scope: Scope) => unknown {
  if (name === '.') return ({ values }) => values;
  const path = name.split('.');
  const last = path.pop() ?? '';
  return (inner) => {
    for (let scope: Scope | undefined = inner; scope; scope = scope.outer) {
      let owner = scope.values;
      for (const key of path) owner = has(owner, key) ? owner[key] : undefined;
      if (has(owner, last)) return owner[last];
    }
    return undefined;
  };
}

function fillerOf([kind, name, , , inner]: Mustache.TemplateSpans[number]): Filler {
  if (kind === 'text') return () => name;
  const find = finderOf(name);
  if (kind === 'name' || kind === '&') return (scope) => String(find(scope) ?? '');
  if (!Array.isArray(inner)) return () => '';
  const fill = joined(inner);
  if (kind === '^') {
    return (scope) => {
      const value = find(scope);
      return !value || (Array.isArray(value) && value.length === 0) ? fill(scope) : '';
    };
  }
  return (outer) => {
    const value = find(outer);
    if (!value) return '';
    if (!Array.isArray(value)) return fill(value === true ? outer : { values: value, outer });
    let text = '';
    for (const values of value) text += fill({ values, outer });
    return text;
  };
}

function joined(spans: Mustache.TemplateSpans): Filler {
  const fillers = spans.map(fillerOf);
  return (scope) => {
    let text = '';
    for (const fill of fillers) text += fill(scope);
    return text;
  };
}

/**
 * A template as a function of plain data, with nothing escaped. Mustache parses it. Its own renderer took a sixth of
 * the time spent on each event, and the tests hold the two equal.
 */
export function compileTemplate(template: string): (values: object) => string {
  const fill = joined(Mustache.parse(template));
  return (values) => fill({ values, outer: undefined });
}
