import pLimit from 'p-limit';
import { at, remembered } from '../../base/collections.js';
import type { Crowd, Peers } from '../../trace/crowd.js';
import { type Scenario, scenarioOf, type Taxonomy } from '../../trace/taxonomy.js';
import { createExamples } from './examples.js';
import { createScenarioModel, type Learnt, type ScenarioModel } from './scenario-model.js';

const NO_PEERS: Peers = { sample: Symbol('nobody'), group: Symbol('nobody'), size: 0, events: [] };

/**
 * Gives what a crowd's events teach of a scenario. Each is learnt from once, however many users ask. Users are not asked
 * in the order of time, so what is given comes from a snapshot that rests on the asker's own list alone.
 */
export function createCrowdLearner(taxonomy: Taxonomy): (crowd: Crowd, scenario: Scenario) => Promise<Learnt> {
  const examples = new Map<symbol, ReturnType<typeof createExamples>>();
  const groups = new Map<symbol, { size: number; models: Map<string, ScenarioModel> }>();
  const inTurn = pLimit(1);

  return async (crowd, scenario) => {
    const peers = (await crowd.peers?.()) ?? NO_PEERS;
    const { sample, group, size } = peers;
    const exampleOf = remembered(examples, sample, () => createExamples(taxonomy));
    const taught = remembered(groups, group, () => ({ size: 0, models: new Map<string, ScenarioModel>() }));
    const modelOf = (key: string): ScenarioModel =>
      remembered(taught.models, key, () => createScenarioModel(scenarioOf(taxonomy, key)));
    await inTurn(async () => {
      for (; taught.size < size; taught.size++) {
        const peer = at(peers.events, taught.size);
        modelOf(peer.event.scenario).learn(peer, await exampleOf(peer), taught.size);
      }
    });
    return modelOf(scenario.key).asOf(size);
  };
}
