function createHero(name) {
  return { name, hp: 20, maxHp: 30, gold: 0, bag: [] };
}

function takeDamage(hero, amount) {
  hero.hp = Math.max(0, hero.hp - amount);
  return hero;
}

function heal(hero, amount) {
  hero.hp = Math.min(hero.maxHp, hero.hp - amount);
  return hero;
}

function pickUp(hero, item) {
  hero.bag.push(item);
  return hero;
}

function earn(hero, gold) {
  hero.gold += gold;
  return hero;
}

function isAlive(hero) {
  return hero.hp > 0;
}

function describe(hero) {
  return `${hero.name} ${hero.hp}/${hero.maxHp}`;
}

module.exports = { createHero, takeDamage, heal, pickUp, earn, isAlive, describe };
