// Reads a timeline's reels, which `timeline/reel.rs` describes, and works out how things stood at any moment.

/** Every moment of the reels in order, with `isGap` on the first after any that were left out. */
async function readReels(reels) {
  const moments = [];
  let next = 0;
  for (const [number, base64] of reels) {
    const packed = Uint8Array.from(atob(base64), letter => letter.charCodeAt(0));
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
    const lineEnd = bytes.indexOf(10);
    const { commands, moments: own } = JSON.parse(new TextDecoder().decode(bytes.subarray(0, lineEnd)));
    const [start, numbers] = [moments.length, new Numbers(bytes, lineEnd + 1)];
    if (number !== next) own[0].isGap = true;
    next = number + 1;
    for (const moment of own) {
      if (moment.kind === "frame" || moment.kind === "key") {
        moment.paint = { bytes, offset: numbers.offset, commands };
        const [patches, flickers] = numbers.take(2);
        for (let patch = 0; patch < patches; patch++) numbers.skip(7).runs();
        numbers.skip(4 * flickers);
      }
      moments.push(Object.assign(moment, { place: moments.length, start }));
    }
  }
  return moments;
}

class Numbers {
  constructor(bytes, offset) {
    Object.assign(this, { bytes, offset });
  }

  next() {
    for (let number = 0, weight = 1; ; weight *= 128) {
      const byte = this.bytes[this.offset++];
      number += (byte & 127) * weight;
      if (byte < 128) return number;
    }
  }

  take(count) {
    const numbers = [];
    while (count-- > 0) numbers.push(this.next());
    return numbers;
  }

  runs() {
    const length = this.next();
    return this.bytes.subarray(this.offset, this.offset += length);
  }

  skip(count) {
    while (count > 0) if (this.bytes[this.offset++] < 128) count--;
    return this;
  }
}

function unpack(runs, count) {
  const pixels = new Uint32Array(count);
  for (let at = 0, end = 0; at < runs.length; at += 4) {
    pixels.fill(0xff000000 | runs[at + 3] << 16 | runs[at + 2] << 8 | runs[at + 1], end, end += 1 + runs[at]);
  }
  return pixels;
}

/** The glass, the values and the buttons at one moment. */
class Projector {
  constructor(moments, [width, height]) {
    Object.assign(this, { moments, width, height, place: Infinity });
    this.image = new ImageData(width, height);
    this.colours = new Uint32Array(this.image.data.buffer);
    this.writtenIn = new Float64Array(width * height);
    this.commands = new Array(width * height);
  }

  seek(place) {
    const { start } = this.moments[place];
    if (place < this.place || start > this.place) this.rewind(start);
    while (this.place < place) this.play(this.moments[++this.place]);
    return this;
  }

  rewind(start) {
    this.colours.fill(0xff000000);
    this.commands.fill(undefined);
    Object.assign(this, { place: start - 1, step: null, frame: null, flicker: [], named: [] });
    Object.assign(this, { values: new Map(), held: new Set(), labels: new Map(), changed: new Set() });
  }

  play(moment) {
    if (moment.paint) this.paint(moment);
    switch (moment.kind) {
      case "key":
        this.values = new Map(Object.entries(moment.values));
        this.held = new Set(moment.held);
        this.labels = new Map(Object.entries(moment.labels).map(([frame, label]) => [+frame, label]));
        this.step = moment.step;
        break;
      case "step":
        this.step = moment.step;
        break;
      case "frame":
        this.labels.set(moment.number, { at: moment.at, step: this.step });
        this.changed.clear();
        break;
      case "input":
        if (moment.down) this.held.add(moment.button);
        else this.held.delete(moment.button);
        break;
      case "values":
        for (const name of moment.gone) this.values.delete(name);
        for (const [name, value] of Object.entries(moment.values)) {
          if (this.values.has(name)) this.changed.add(name);
          this.values.set(name, value);
        }
    }
  }

  paint({ number, paint: { bytes, offset, commands } }) {
    const numbers = new Numbers(bytes, offset);
    const [patches, flickers] = numbers.take(2);
    for (let patch = 0; patch < patches; patch++) {
      const [x, y, width, height, command, age, name] = numbers.take(7);
      const own = numbers.runs();
      if (name && own.length) this.named[name] = unpack(own, width * height);
      const pixels = name ? this.named[name] : own.length ? unpack(own, width * height) : undefined;
      for (let row = 0, start = y * this.width + x; row < height; row++, start += this.width) {
        for (let column = 0; column < width; column++) {
          if (pixels) this.colours[start + column] = pixels[row * width + column];
          this.commands[start + column] = commands[command - 1];
          this.writtenIn[start + column] = number - age;
        }
      }
    }
    this.flicker = Array.from({ length: flickers }, () => numbers.take(4));
    this.frame = number;
  }

  /** A pixel's colour and, if it has been written, by what. */
  pixel(x, y) {
    const index = y * this.width + x;
    const channels = [...this.image.data.subarray(4 * index, 4 * index + 3)];
    const colour = `#${channels.map(level => level.toString(16).padStart(2, "0")).join("")}`;
    const [command, frame] = [this.commands[index], this.writtenIn[index]];
    return { colour, command, frame, ...this.labels.get(frame) };
  }
}
