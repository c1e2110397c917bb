import type { JsonObject } from '../base/json.js';
import type { Embedder, Endpoint, Reply, Request, Usage } from '../models/types.js';
import type { Prediction, Target } from '../tasks/target.js';
import type { Templates } from '../text/templates.js';
import type { Tokenizer } from '../text/tokenizer.js';
import type { FieldValue } from '../trace/content.js';
import type { Crowd } from '../trace/crowd.js';
import type { Event, Language, Person, Scene } from '../trace/event.js';
import type { Taxonomy } from '../trace/taxonomy.js';
import type { Figure } from './figures.js';

/** What a memory hands a simulator. A prompt's history is rendered from this alone. */
export interface Recall {
  /** Whole events, oldest first. */
  readonly events: readonly Event[];
  /** The indexes of those events that a prompt shows as worked examples: each as a scene, with its true answers. */
  readonly examples?: readonly number[];
  readonly figures?: readonly Figure[];
  readonly notes?: readonly string[];
  /** Events that a stepped window left out, and a sliding one would have held. */
  readonly givenUp?: number;
  /** Only in a dry run, where the real recall rests on a reply not yet made: the most tokens that it could take. */
  readonly provisional?: number;
}

/** A model whose requests need only their messages. */
export interface LentModel {
  send(request: Pick<Request, 'messages'> & Partial<Request> & Pick<Endpoint, 'temperature' | 'topP'>): Promise<Reply>;
}

/** What the engine lends a memory or a simulator for a whole run. None of it reaches any user's events. */
export interface Tools {
  readonly taxonomy: Taxonomy;
  readonly language: Language;
  readonly seed: number;
  /** Its own options, from `--memory-option` or `--model-option`. */
  readonly options: JsonObject;
  readonly tokenizer: Tokenizer;
  readonly templates: Templates;
  /** An event, a scene or a whole recall as a prompt shows it. */
  render(shown: Event | Scene | Recall): string;
  /** An event's fields, with no more in them than a prompt shows. */
  shownFields(event: Event): readonly FieldValue[];
  /** The most tokens that an event, a figure or a note adds to a prompt. */
  size(part: Event | Figure | string): number;
  /** An event's tokens where it follows another, whose date it may share. */
  sizeAfter(event: Event, previous: Event): number;
  /** The tokens that a whole recall takes. */
  sizeOf(recall: Recall): number;
  /** A recall cut to a number of tokens. Its oldest events go first. */
  fit(recall: Recall, budget: number): Recall;
  /** A model behind the run's cache and spending limit. With no name: the summariser, if the run has one. */
  model(name?: string | Endpoint): Promise<LentModel | undefined>;
  /** The run's embedder, if it has one. */
  embedder(): Promise<Embedder | undefined>;
  /** Adds a sentence to what the run says of itself. */
  note(message: string): void;
  readonly dryRun: boolean;
}

export interface Cue {
  readonly target: Target;
  /** The user's events before the target, oldest first. Each call's past begins with the one before it. */
  readonly past: readonly Event[];
  readonly crowd: Crowd;
  /** The tokens that the recall may take. The engine cuts one that takes more. */
  readonly budget: number;
  /** In a join, the events that earlier memories have recalled. They are in the prompt already. */
  readonly held?: ReadonlySet<Event>;
}

/** Picks or condenses a past. A recall must not depend on which earlier targets were asked, since a resume skips some. */
export interface Memory {
  /** Starts on one user. The function is then called for that user's targets, one at a time and in order. */
  follow(person: Person): (cue: Cue) => Recall | Promise<Recall>;
  /** It may remember one user's events while it serves another, so its calls must start in order of time. */
  readonly crossesUsers?: boolean;
  /** No more of this user's targets will come. */
  leave?(person: Person): void | Promise<void>;
  close?(): void | Promise<void>;
}

export interface Situation {
  readonly person: Person;
  readonly target: Target;
  readonly recall: Recall;
  readonly crowd: Crowd;
  /** From 0. Each repeat is a separate draw. */
  readonly repeat: number;
  /** In a rollout: its answer will join the user's past. */
  readonly runsFree?: boolean;
}

export interface Response extends Prediction {
  /** What it thought before it answered. The run keeps it, and `omni show` prints it. */
  readonly reasoning?: string;
  /** Why some questions are unanswered for now. A resume asks again. */
  readonly failure?: string;
  /** What a simulator spent outside the engine's models. */
  readonly usage?: Usage & { readonly cost?: number };
  /** The largest prompt really sent, and the events in it. */
  readonly sent?: { readonly tokens: number; readonly events: number };
  /** How many of the answers came from the cache on disk. */
  readonly cached?: number;
}

export interface Simulator {
  /** Calls start in each user's order, and may overlap. */
  answer(situation: Situation): Response | Promise<Response>;
  /** A user's calls must not overlap: it keeps state, and a later recall holds an earlier target's truth. */
  readonly inTurn?: boolean;
  /** It may remember one user's events while it serves another, so its calls must start in order of time. */
  readonly crossesUsers?: boolean;
  /** Its recall is the whole past, with no memory and no budget. The run says so. */
  readonly wholePast?: boolean;
  /** How many users it likes to be asked about at once. */
  readonly batch?: number;
  /** No more of this user's targets will come. */
  leave?(person: Person): void | Promise<void>;
  close?(): void | Promise<void>;
}

export type MemoryFactory = (tools: Tools) => Memory | Promise<Memory>;
export type SimulatorFactory = (tools: Tools) => Simulator | Promise<Simulator>;
