// Times the official DragonBones runtime, warm, with no display. The argument is a JSON object:
// `files` (each a skeleton's path and its atlases' paths; the first has the armature), `armature`,
// `clip`, and `swaps` (each a file's index, an armature and the slots to exclude).
// Prints the microseconds that parsing, building and one pose take.
import { readFileSync } from 'node:fs';
import * as db from '@cocos/dragonbones-js';

// This build has y running up unless it is told otherwise.
db.DragonBones.yDown = true;

const nothing = () => {};

class Texture extends db.TextureData {
  static toString() { return '[class Texture]'; }
}

class Atlas extends db.TextureAtlasData {
  static toString() { return '[class Atlas]'; }
  createTexture() { return db.BaseObject.borrowObject(Texture); }
}

// The runtime leaves skinning to each engine's slot class. This one does that and no more.
class Slot extends db.Slot {
  static toString() { return '[class Slot]'; }

  _updateMesh() {
    const { vertices: deform, bones, verticesData: { data, offset, weight } } = this._deformVertices;
    const { intArray: ints, floatArray: floats } = data;
    const count = ints[offset];
    if (this.skinned?.length !== count * 2) this.skinned = new Float32Array(count * 2);
    const [out, deformed] = [this.skinned, deform.length > 0];
    if (weight === null) {
      const start = ints[offset + 2] & 0xffff;
      for (let i = 0; i < count * 2; i++) out[i] = floats[start + i] + (deformed ? deform[i] : 0);
      return;
    }
    let int = weight.offset + 2 + bones.length, float = ints[weight.offset + 1] & 0xffff, moved = 0;
    for (let vertex = 0; vertex < count; vertex++) {
      let sumX = 0, sumY = 0;
      for (let pulls = ints[int++]; pulls > 0; pulls--) {
        const m = bones[ints[int++]].globalTransformMatrix, share = floats[float++];
        const x = floats[float++] + (deformed ? deform[moved++] : 0);
        const y = floats[float++] + (deformed ? deform[moved++] : 0);
        sumX += (m.a * x + m.c * y + m.tx) * share;
        sumY += (m.b * x + m.d * y + m.ty) * share;
      }
      out[2 * vertex] = sumX;
      out[2 * vertex + 1] = sumY;
    }
  }
}
for (const hook of ['_initDisplay', '_disposeDisplay', '_onUpdateDisplay', '_addDisplay', '_replaceDisplay',
  '_removeDisplay', '_updateZOrder', '_updateVisible', '_updateBlendMode', '_updateColor', '_updateFrame',
  '_updateGlueMesh', '_updateTransform', '_identityTransform']) Slot.prototype[hook] = nothing;

const listener = { dbInit: nothing, dbClear: nothing, dbUpdate: nothing, dispatchDBEvent: nothing, hasDBEventListener: () => false };

class Factory extends db.BaseFactory {
  _dragonBones = new db.DragonBones(listener);

  _buildTextureAtlasData(atlas) { return atlas ?? db.BaseObject.borrowObject(Atlas); }

  _buildArmature({ armature: data }) {
    const armature = db.BaseObject.borrowObject(db.Armature);
    armature.init(data, listener, {}, this._dragonBones);
    return armature;
  }

  _buildSlot(_, data, armature) {
    const slot = db.BaseObject.borrowObject(Slot);
    slot.init(data, armature, {}, {});
    return slot;
  }
}

// The median of many short rounds, so that warming up does not count.
function microseconds(work) {
  const times = [];
  for (let round = 0; round < 150; round++) {
    const started = performance.now();
    let runs = 0;
    for (; performance.now() - started < 3; runs++) work();
    times.push((performance.now() - started) * 1000 / runs);
  }
  return times.sort((a, b) => a - b)[times.length / 2];
}

const job = JSON.parse(process.argv[2]);
const texts = job.files.map((paths) => paths.map((path) => readFileSync(path, 'utf8').replace(/^\uFEFF/, '')));
const factory = new Factory();

const parse = microseconds(() => {
  factory.clear();
  texts.forEach(([skeleton, ...atlases], index) => {
    factory.parseDragonBonesData(JSON.parse(skeleton), `${index}`);
    for (const atlas of atlases) factory.parseTextureAtlasData(JSON.parse(atlas), null, `${index}`);
  });
  factory._dragonBones.advanceTime(0);
});

function built() {
  const armature = factory.buildArmature(job.armature, '0');
  for (const [file, name, exclude] of job.swaps) {
    factory.replaceSkin(armature, factory.getArmatureData(name, `${file}`).defaultSkin, false, exclude);
  }
  return armature;
}
const build = microseconds(() => {
  built().dispose();
  factory._dragonBones.advanceTime(0);
});

// The clock also advances nested armatures. Reading it costs about as much as a small pose does.
const armature = built();
factory.clock.add(armature);
armature.animation.play(job.clip, 0);
const POSES = 50;
const pose = microseconds(() => {
  for (let i = 0; i < POSES; i++) factory._dragonBones.advanceTime(1 / 60);
}) / POSES;

console.log(JSON.stringify({ parse, build, pose }));
