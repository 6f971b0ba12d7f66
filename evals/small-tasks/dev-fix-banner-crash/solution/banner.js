const service = 'inventory';
const version = '2.4.1';

function banner() {
  return service + ' v' + version;
}

console.log(banner());
