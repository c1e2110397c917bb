import { remembered } from '../../base/collections.js';
import type { JsonObject } from '../../base/json.js';
import { between, pick, seeded } from '../../base/random.js';
import { normal } from './draws.js';
import type { Behaviour, Encounter } from './encounter.js';
import { fill } from './material.js';

interface Listing {
  id: string;
  title: string;
  description: string;
  price: number;
  /** Hidden, and the same for everyone: only other people's carts reveal it. */
  quality: number;
}

const listings = new Map<string, Listing>();

function listingOf({ actor, material: { phrases }, subject, errand }: Encounter): Listing {
  const title = `${subject.product} (${errand?.brand ?? pick(phrases.brands, actor.random)})`;
  return remembered(listings, title, () => {
    const random = seeded('listing', title);
    return {
      id: String(between(1e13, 9e13, random)),
      title,
      description: fill(pick(phrases.descriptions, random), { subject: subject.name }),
      price: Math.round(subject.price * (8 + 5 * random())) / 10,
      quality: normal(random),
    };
  });
}

export function shop(encounter: Encounter): Behaviour {
  const { actor, topic, subject, errand, appeal, does } = encounter;
  const { id, title, description, price, quality } = listingOf(encounter);
  const urge = 0.8 * appeal + 0.6 * quality + Math.log(actor.spending) - 0.4 * Math.log(price / 80);
  const carted = errand ? errand.step === 'cart' : does('cart', -3.3 + urge);
  const paid = errand ? errand.step === 'buy' : does('purchase', carted ? -1.2 : -5.5 + urge);
  const action: JsonObject[] = [{ type: 'cart', is_add_to_cart: carted }];
  if (paid || actor.random() < 0.5) action.push({ type: 'purchase', is_pay: paid });
  const context = {
    product_id: id,
    item_title: title,
    item_desc: description,
    item_price: price,
    category_level1_name: topic.industry,
    category_level2_name: topic.name,
    category_level3_name: subject.kind,
  };
  return { type: 'E-commerce', context, action };
}

export function search({ actor: { random }, material: { phrases }, errand, appeal, say, does }: Encounter): Behaviour {
  const keyword = say(random() < (errand ? 0.8 : 0.1) ? phrases.shoppingSearches : phrases.searches);
  const action: JsonObject[] = [{ type: 'search', keyword }];
  if (random() < 0.93) {
    action.push({ type: 'show', show_cnt: between(1, 9, random) });
    if (does('click', -1 + 0.6 * appeal)) action.push({ type: 'click', click_cnt: between(1, 3, random) });
  }
  return { type: 'Search Behavior', context: {}, action };
}

export function service(encounter: Encounter): Behaviour {
  const { actor, material, say } = encounter;
  const { tickets, tones, stalls } = material.service;
  const { title, price } = listingOf(encounter);
  const ticket = pick(tickets, actor.random);
  const tone = tones[actor.tone];
  if (!tone) throw new RangeError(`data/sample/service.json has no tone "${actor.tone}".`);
  const values = { complaint: say(ticket.complaints, { price }), demand: say(ticket.demands, { price }) };
  const turns = [say(tone.openings, values), say(ticket.replies), say(tone.pushes, values)];
  if (actor.random() < 0.6) turns.push(say(stalls), say(tone.endings, values));
  const content = turns.map((text, index) => ({ role: index % 2 ? 'assistant' : 'user', content: text }));
  return {
    type: 'Customer Service',
    context: { ticket_category: ticket.category, product_name: title, item_price: price },
    action: [{ type: 'dialogue', content }],
  };
}
