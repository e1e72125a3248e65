// The mockup that a tab has open: its latest state, the layers that are followed through it, and the edits to it.
/** @import { Edit, EditAnswer, Issue, MockupState, Page } from "../protocol.d.ts" */
/** @import { Layer } from "./nodes.js" */

import { foreseen } from "./foresight.js";
import { Layers } from "./nodes.js";

/**
 * A layer as it was in the version with that digest, which is the latest in which it could be found.
 * @typedef {{ path: string, digest: string, id?: string, layer?: Layer, isGone?: boolean }} Spot
 */
/** @typedef {(method: string, path: string, body?: object) => Promise<any>} Call */

export class Refused extends Error {
  /** @param {Issue} issue */
  constructor(issue) {
    super(issue.message);
    this.issue = issue;
  }
}

/** @param {Edit} edit */
function keepsPlaces({ action, path }) {
  return action === "set" || (action === "remove" && !/\/\d+$/.test(path));
}

export class OpenedMockup {
  /** @type {MockupState | undefined} */
  state;
  layers = new Layers(undefined);
  /** The pages to draw while an edit is being checked. @type {Page[] | undefined} */
  #foreseen;
  #revision = -1;
  /** Edits go one at a time, and no spot is followed during one. @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /**
   * @param {Call} call For paths below the mockup's own.
   * @param {object} on
   * @param {() => (Spot | undefined)[]} on.spots Those to be followed.
   * @param {() => void} on.state
   * @param {() => void} on.spot
   */
  constructor(call, on) {
    this.call = call;
    this.on = on;
  }

  get pages() {
    return this.#foreseen ?? this.state?.pages ?? [];
  }

  get digest() {
    return this.state?.drawnDigest ?? "";
  }

  /** A new daemon counts its revisions from the start, and a mockup may be deleted. */
  forgetRevision() {
    this.#revision = -1;
  }

  /** A state comes both with the answer to an edit and as an event. @param {MockupState} state */
  take(state) {
    if (state.revision <= this.#revision) return;
    this.#foreseen = undefined;
    [this.state, this.#revision, this.layers] = [state, state.revision, new Layers(state.spec)];
    for (const spot of this.on.spots()) if (spot) this.#findHere(spot);
    this.on.state();
    this.inTurn(() => this.#followSpots());
  }

  /** @param {Layer} layer @returns {Spot} */
  spotOn(layer) {
    return { path: layer.path, digest: this.digest, id: layer.kind === "node" ? layer.raw.id : undefined, layer };
  }

  /** Where to show a spot. While it is being followed, its old place will do if that looks the same. @param {Spot | undefined} spot */
  layerAt(spot) {
    const found = spot && !spot.isGone ? this.layers.byPath.get(spot.path) : undefined;
    return found?.name === spot?.layer?.name ? found : undefined;
  }

  /** @param {Spot} spot @param {Layer | undefined} layer */
  #move(spot, layer) {
    Object.assign(spot, layer && this.spotOn(layer), { isGone: !layer });
  }

  /** @param {Spot} spot */
  #findHere(spot) {
    const layer = spot.digest === this.digest ? this.layers.byPath.get(spot.path) : this.layers.byId.get(spot.id ?? "");
    if (layer) this.#move(spot, layer);
  }

  async #followSpots() {
    for (const spot of this.on.spots()) {
      const { digest, layers } = this;
      if (!spot || spot.digest === digest) continue;
      const query = new URLSearchParams({ path: spot.path, from: spot.digest, to: digest });
      const found = await this.call("GET", `/follow?${query}`).catch(() => undefined);
      if (found && layers === this.layers) this.#move(spot, layers.byPath.get(found.path));
      this.on.spot();
    }
  }

  /** @template T @param {() => T | Promise<T>} work */
  inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** Call it in turn. It throws if nothing was saved. @param {{ digest: string, edits: Edit[], force?: boolean }} request */
  async save(request) {
    this.#foresee(request.digest === this.digest ? foreseen(this.pages, this.layers, request.edits) : undefined);
    return this.#send(request).finally(() => this.#foresee(undefined));
  }

  /** @param {Page[] | undefined} pages */
  #foresee(pages) {
    if (pages === this.#foreseen) return;
    this.#foreseen = pages;
    this.on.state();
  }

  /** @param {Parameters<OpenedMockup["save"]>[0]} request */
  async #send(request) {
    /** @type {EditAnswer} */
    const answer = await this.call("POST", "/edits", request);
    if (!answer.ok) throw new Refused(answer.errors[0]);
    for (const spot of request.edits.every(keepsPlaces) ? this.on.spots() : []) {
      if (spot?.digest !== answer.base) continue;
      spot.digest = answer.digest;
      this.#findHere(spot);
    }
    this.take(answer.state);
    return answer;
  }
}
