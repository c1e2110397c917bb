import { writeFileSync } from 'node:fs';
import { audit } from 'omni-eval';

// People rate a plan from 1 to 7. Their twins all stay near the middle.
const rows = Array.from({ length: 200 }, (_, person) => [person, 1 + ((person * 3) % 7), 4 + (person % 2)].join());
writeFileSync('survey.csv', ['person,rating,twin', ...rows].join('\n'));

const { scores } = await audit('survey.csv', { user: 'person', real: 'rating', simulated: 'twin', out: 'twins' });
console.log(scores?.verdict?.headline);
