// Runs the `twss` npm package. Install it with `npm install --prefix benchmarks/peers`.
const fs = require("node:fs");
const twss = require("twss");

const USAGE = `Usage:
  node twss-peer.js time FILE   time the package as shipped on a file of one message per line
  node twss-peer.js score       retrain on {"jokes", "others"} from standard input; score its "texts"`;

function fail(message) {
  console.error(message);
  process.exit(1);
}

function time(path) {
  if (!fs.existsSync(path)) fail(`${path} is missing.`);
  const lines = new TextDecoder().decode(fs.readFileSync(path)).split(/\r\n?|\n/);
  const messages = lines.filter((line) => line.trim());
  if (messages.length === 0) fail(`${path} has no messages.`);
  // It trains on its first call, then cleans its training data and trains again on the second.
  twss.is("warm up");
  twss.is("warm up");
  const start = performance.now();
  const replies = messages.filter((message) => twss.is(message)).length;
  const seconds = (performance.now() - start) / 1000;
  return { messages: messages.length, replies, seconds, per_second: messages.length / seconds };
}

function score() {
  const { jokes, others, texts } = JSON.parse(fs.readFileSync(0, "utf8"));
  // It hashes its training data on every call. A constant toJSON skips that and changes no score.
  twss.trainingData = { pos: jokes, neg: others, toJSON: () => "retrained" };
  // Words such as "constructor" hit its prototype chain and give NaN, to which it never replies.
  return texts.map((text) => twss.probability(text) || 0);
}

const [command, path] = process.argv.slice(2);
if (command === "time" && path) console.log(JSON.stringify(time(path)));
else if (command === "score") console.log(JSON.stringify(score()));
else fail(USAGE);
