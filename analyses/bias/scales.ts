// Apart from the judge itself, so that the command can list them without loading it.
export const POLITENESS_SCALES = [
  'politeness_markers',
  'hedging',
  'blame_avoidance',
  'emotional_control',
  'face_saving',
] as const;
export const TONE_SCALES = ['sentiment', ...POLITENESS_SCALES] as const;
export type ToneScale = (typeof TONE_SCALES)[number];

/** `politeness` is one label for the whole message, and is set against the mean of the judge's five scales. */
export const LABEL_SCALES = [...TONE_SCALES, 'politeness'] as const;
export type LabelScale = (typeof LABEL_SCALES)[number];
