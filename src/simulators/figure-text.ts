import { oneLine } from '../base/strings.js';
import type { Language } from '../trace/event.js';
import { type Taxonomy, wordsIn } from '../trace/taxonomy.js';
import type { Figure } from './figures.js';

const rounded = (value: number): number => Number(value.toPrecision(3));

/** The values that the template `figure-<kind>` is given. */
export function figureValues(figure: Figure, taxonomy: Taxonomy, language: Language): object {
  if (figure.kind === 'interest') return { ...figure, term: oneLine(figure.term), [figure.scope]: true };
  const scenario = taxonomy.scenarios.find(({ questions }) => questions.some(({ key }) => key === figure.question));
  const question = scenario?.questions.find(({ key }) => key === figure.question);
  return {
    [figure.scope]: true,
    scenario: scenario && wordsIn(scenario.label, language),
    label: question ? wordsIn(question.label, language) : oneLine(figure.question),
    binary: question?.kind === 'binary',
    count: figure.count,
    mean: rounded(figure.mean),
    percent: rounded(100 * figure.mean),
  };
}
