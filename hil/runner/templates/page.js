// The divider follows a drag along the picture. A finger that moves up or down scrolls the page instead.
for (const slider of document.querySelectorAll(".slider")) {
  const [stack, input] = [slider.querySelector(".stack"), slider.querySelector("input")];
  const cutAt = share => {
    input.value = share;
    stack.style.setProperty("--cut", `${input.value}%`);
  };
  let before, start;
  const follow = ({ clientX, clientY, pointerType }) => {
    const box = stack.getBoundingClientRect();
    const isScrolling = pointerType === "touch" && Math.abs(clientY - start.clientY) > Math.abs(clientX - start.clientX);
    cutAt(isScrolling ? before : 100 * (clientX - box.left) / box.width);
  };
  stack.onpointerdown = event => {
    [before, start] = [input.value, event];
    stack.setPointerCapture(event.pointerId);
  };
  stack.onpointermove = stack.onpointerup = event => stack.hasPointerCapture(event.pointerId) && follow(event);
  stack.onpointercancel = () => cutAt(before);
  input.oninput = () => cutAt(input.value);
  for (const button of slider.querySelectorAll("button")) button.onclick = () => cutAt(button.value);
  cutAt(input.value);
}

// Bring the step that failed into view, without moving the page.
for (const row of [...document.querySelectorAll("tr.bad")].reverse()) {
  const box = row.closest(".scroll");
  box.scrollTop = row.offsetTop - box.clientHeight / 2;
}
