// Saves a person's edits, undoes and redoes them, and explains one that was not saved.
/** @import { Edit, EditAnswer } from "../protocol.d.ts" */
/** @import { OpenedMockup } from "./opened.js" */

import { emphasised, h, show } from "./dom.js";
import { Refused } from "./opened.js";
import { placeName } from "./problems.js";

/** @typedef {{ digest: string, edits: Edit[] }} Request */
/** What undoes an edit, and the digest of the spec that this gives back. @typedef {Request & { base: string }} Step */

/** @param {OpenedMockup} opened @param {() => void} onChange */
export function makeSaving(opened, onChange) {
  /** @type {{ undo: Step[], redo: Step[] }} */
  const steps = { undo: [], redo: [] };
  const element = h("div", { class: "refusal", role: "alert" });
  /** @type {Element | null} */
  let focused = null;
  let isOvertaken = false;

  function dismiss() {
    const [wasShown, hadFocus] = [element.hasChildNodes(), element.contains(document.activeElement)];
    show(element);
    if (hadFocus && focused instanceof HTMLElement) focused.focus();
    return wasShown;
  }

  /** @param {Error & { code?: string }} error @param {() => void} force */
  function explain(error, force) {
    const issue = error instanceof Refused ? error.issue : undefined;
    const wasThere = opened.state?.issues.some(
      ({ path, message }) => path === issue?.path && message === issue.message,
    );
    const layer = wasThere && opened.layers.around(issue?.path ?? "");
    const reason = wasThere
      ? `First mend the error${layer ? ` in ${placeName(layer)}` : ""}. ${error.message}`
      : error.message;
    const mine = error.code === "edit-crossed" && h("button", { class: "small", onclick: force }, "Use mine");
    const text = h("p", {}, h("strong", {}, "Not saved. "), ...emphasised(reason));
    focused = document.activeElement;
    isOvertaken = error.code === "edit-crossed" || error.code === "edit-outdated";
    show(element, text, mine, h("button", { class: "small", onclick: dismiss }, "Dismiss"));
    if (mine) mine.focus();
  }

  /**
   * @param {() => Request | undefined} make Called once earlier edits are saved.
   * @param {(answer: EditAnswer, step: Step) => void} done
   * @param {boolean} [force]
   * @returns {Promise<boolean>}
   */
  function run(make, done, force = false) {
    return opened.inTurn(async () => {
      const request = make();
      if (!request?.edits.length) return false;
      try {
        const answer = await opened.save({ digest: request.digest, edits: request.edits, force });
        dismiss();
        done(answer, { digest: answer.digest, edits: answer.undo, base: answer.base });
        return true;
      } catch (error) {
        explain(/** @type {Error} */ (error), () => run(() => request, done, true));
        return false;
      } finally {
        onChange();
      }
    });
  }

  return {
    element,
    dismiss,
    can: (/** @type {"undo" | "redo"} */ way) => steps[way].length > 0,

    /** @param {() => Request | undefined} make @param {(answer: EditAnswer) => void} [then] */
    edit(make, then) {
      return run(make, (answer, step) => {
        if (answer.digest !== answer.base) [steps.undo, steps.redo] = [[...steps.undo, step], []];
        then?.(answer);
      });
    },

    /** @param {"undo" | "redo"} way @param {(answer: EditAnswer) => void} then */
    async travel(way, then) {
      /** @type {Step | undefined} */
      let taken;
      const isDone = await run(
        () => (taken = steps[way].pop()),
        (answer, step) => {
          // The spec is now as the step before left it, even if its keys are in another order.
          const next = steps[way].at(-1);
          if (next && answer.base === taken?.digest && next.digest === taken.base) next.digest = answer.digest;
          steps[way === "undo" ? "redo" : "undo"].push(step);
          then(answer);
        },
      );
      // A step that someone else has overtaken is dropped, so that the earlier ones can be reached.
      if (!isDone && taken && !isOvertaken) steps[way].push(taken);
    },
  };
}
