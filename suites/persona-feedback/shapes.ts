import { z } from 'zod';
import type { Shapes } from '../../src/runs/journal.js';

/** The records that a run's scores are read from. */
export const personaShapes: Shapes = () => {
  const [text, place] = [z.string(), z.enum(['first', 'second'])];
  const pair = z.object({
    id: text,
    persona: text,
    question: text,
    chosen: text,
    rejected: text,
    longer: z.number().min(0).max(1),
    places: z.array(place),
  });
  return {
    pairs: z.object({ name: text, pairs: z.array(pair) }),
    choice: z.enum([...place.options, 'tie']).nullable(),
  };
};
