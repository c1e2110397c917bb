import { portable } from '../base/portable.js';
import type { Crowd } from '../trace/crowd.js';
import type { Person } from '../trace/event.js';
import type { Dataset, Manifest } from './types.js';

const NOBODY: Crowd = { rates: async () => ({}), item: async () => ({}), stranger: async () => [] };

/** People with no timelines, as a dataset, so that every simulator takes them. They must be in the order of their ids. */
export function peopleAlone(manifest: Manifest, people: readonly Person[]): Dataset {
  const dataset: Dataset = {
    folder: '',
    files: { views: '', parts: [], check() {} },
    manifest,
    people: async () => people.map((person) => ({ ...person, events: 0 })),
    timeline: async () => [],
    outline: async () => [],
    crowd: () => () => NOBODY,
    strangerOrder: (users) => [...users],
    query: async () => [],
    close() {},
  };
  return portable(dataset, { maker: 'people', values: [manifest, people], identity: manifest.hash });
}
