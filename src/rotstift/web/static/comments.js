// Each press on "Earlier comment" puts the next of the item's comments into the field, and at last what stood there.

const ownText = new WeakMap();

document.addEventListener("click", ({ target }) => {
  const button = target.closest("#earlier-comment");
  if (!button) return;
  const field = document.getElementById("comment");
  const comments = JSON.parse(button.dataset.comments);
  const at = ownText.has(field) ? comments.indexOf(field.value) : -1;
  if (at < 0) ownText.set(field, field.value);
  const next = comments.slice(at + 1).find((comment) => comment !== ownText.get(field));
  field.value = next ?? ownText.get(field);
  if (next === undefined) ownText.delete(field);
  field.dispatchEvent(new Event("input", { bubbles: true }));
  document.getElementById("spoken").textContent = field.value;
});
