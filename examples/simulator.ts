// A plug-in that expects each user to go on as they have. The engine draws the actions from its chances.
import type { Simulator } from 'omni-eval';

const simulator: Simulator = {
  stateless: true,
  answer({ target, recall }) {
    const rateOf = (key: string): number =>
      (recall.events.filter(({ outcomes }) => outcomes[key] === 1).length + 0.5) / (recall.events.length + 2);
    const asked = target.questions.filter(({ kind }) => kind === 'binary');
    return { probabilities: Object.fromEntries(asked.map(({ key }) => [key, rateOf(key)])) };
  },
};

export default simulator;
