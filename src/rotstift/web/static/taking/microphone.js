// Recording from the microphone and playing sound, for the learners' page and the teacher's.
"use strict";

const BITS_PER_SECOND = 48_000;
const LEVEL_EVERY_MS = 60;
// Of full scale. Even quiet speech is far above it.
const SILENT_BELOW = 0.01;
const MICROPHONE_PROBLEMS = {
  NotAllowedError: "microphoneRefused",
  SecurityError: "microphoneRefused",
  NotFoundError: "microphoneMissing",
};

class Microphone {
  #stream = null;

  // Returns the name of a problem, or null. Call it at a click or key, since a browser starts sound only then.
  async open() {
    if (!navigator.mediaDevices?.getUserMedia || !window.MediaRecorder) return "microphoneInsecure";
    this.close();
    this.context ??= new AudioContext();
    this.context.resume();
    try {
      // These filters are made for calls, and would take quiet endings off words.
      const audio = { echoCancellation: false, noiseSuppression: false, channelCount: 1 };
      this.#stream = await navigator.mediaDevices.getUserMedia({ audio });
      this.analyser = new AnalyserNode(this.context, { fftSize: 2 ** 14 });
      this.input = this.context.createMediaStreamSource(this.#stream);
      this.input.connect(this.analyser);
      return null;
    } catch (error) {
      return MICROPHONE_PROBLEMS[error.name] ?? "microphoneBusy";
    }
  }

  close() {
    this.#stream?.getTracks().forEach((track) => track.stop());
    this.#stream = null;
  }

  get works() {
    const track = this.#stream?.getAudioTracks()[0];
    return track?.readyState === "live" && !track.muted;
  }

  // Starts to record, and returns what ends that and gives { blob, peak }. Without a blob, the microphone has failed.
  record(showLevel = () => {}) {
    if (!this.works) return async () => ({ blob: null, peak: 0 });
    // Each browser takes the format that it has: MP4, WebM or Ogg.
    const recorder = new MediaRecorder(this.#stream, { audioBitsPerSecond: BITS_PER_SECOND });
    const [parts, samples] = [[], new Float32Array(this.analyser.fftSize)];
    let [peak, whole] = [0, true];
    const measure = () => {
      this.analyser.getFloatTimeDomainData(samples);
      const level = samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
      peak = Math.max(peak, level);
      whole &&= this.works && recorder.state === "recording";
      showLevel(Math.sqrt(level));
    };
    const stopped = new Promise((resolve) => (recorder.onstop = resolve));
    recorder.ondataavailable = ({ data }) => parts.push(data);
    recorder.start();
    const timer = setInterval(measure, LEVEL_EVERY_MS);
    return async () => {
      clearInterval(timer);
      measure();
      if (recorder.state !== "inactive") recorder.stop();
      await stopped;
      const blob = new Blob(parts, { type: parts[0]?.type });
      return { blob: whole && blob.size ? blob : null, peak };
    };
  }
}
