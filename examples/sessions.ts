import { writeFileSync } from 'node:fs';
import { importData, rollout } from 'omni-eval';

// 40 users come on 4 days, and stay for 1 to 6 items.
const rows = ['user,time,item,liked'];
for (let user = 0; user < 40; user++) {
  for (let day = 0; day < 4; day++) {
    for (let step = 0; step <= (user + day * day) % 6; step++) {
      const time = new Date(Date.UTC(2025, 0, 1 + day, 9, user + step)).toISOString();
      rows.push([user, time, (user * step + day) % 25, Number((user + step) % 3 === 0)].join());
    }
  }
}
writeFileSync('visits.csv', rows.join('\n'));
await importData('visits.csv', {
  user: 'user',
  time: 'time',
  item: 'item',
  flags: ['liked'],
  sessionGap: '30m',
  out: 'visits',
});

const { scores } = await rollout({ data: 'visits', model: 'baseline:never', maxSteps: 8, report: false, out: 'free' });
console.log(scores?.verdict.headline);
