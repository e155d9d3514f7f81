// The server's one run. It goes on whatever the page does, and the page only asks after it.
const POLL_MILLISECONDS = 400;

const currentRun = {
  // As the server last told it: {key, is_going, is_stopping, result, error}, or null if there has been none.
  state: null,
  // In the header, so that the run can be found from any view.
  indicator: h("span"),
  // The view on show may set this.
  onChange: () => {},
  timer: null,
  asked: 0,

  get isGoing() {
    return Boolean(this.state?.is_going);
  },

  // Makes a request that answers with the run's state, and then follows the run to its end.
  async follow(path = "run", values = {}, method = "GET") {
    const turn = ++this.asked;
    clearTimeout(this.timer);
    let state;
    try {
      state = await ask(path, values, method);
      if (!state?.is_going && (this.isGoing || method === "POST")) await loadProject();
    } catch (error) {
      state = { ...this.state, ...values, is_going: false, error: error.message };
    }
    if (turn !== this.asked) return;
    this.state = state;
    this.showInHeader();
    if (this.isGoing) this.timer = setTimeout(() => this.follow(), POLL_MILLISECONDS);
    this.onChange();
  },

  showInHeader() {
    const one = this.isGoing && BY_KEY.get(this.state.key);
    if (one !== this.indicated) fill(this.indicator, one && [statusWord("running"), " ", functionLink(one)]);
    this.indicated = one;
  },

  start(one) {
    return this.follow("run", { key: one.key }, "POST");
  },

  stop() {
    return this.follow("stop", {}, "POST");
  },
};
