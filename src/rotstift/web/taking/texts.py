"""The sentences on the learners' page, under the names by which its scripts ask for them."""

from rotstift.messages import INTERFACE_LANGUAGES, Message

_OWN_NAMES = {"en": "English", "de": "Deutsch"}
# The script fills in the values, so each stands for itself here.
_TEXTS = {
    "title": Message("Sentence repetition"),
    "code": Message("Your code"),
    "enter": Message("Enter the test"),
    "name": Message("Your name or participant number"),
    "orName": Message("No code? Your full name"),
    "enterName": Message("Enter with this name"),
    "instructions": Message(
        "You will see a sentence for a few seconds. Read it and keep it in mind. After a short pause, type it as "
        "exactly as you can. If you do not remember all of it, type as much as you can. Each sentence is shown only "
        "once. Do not take notes."
    ),
    "recorded": Message("Your answers and times are recorded, and whether you leave this window during a sentence."),
    "yourCode": Message("If this window closes, go on with the code {code}.", code="{code}"),
    "practice": Message("Practice {n} of {all}", n="{n}", all="{all}"),
    "place": Message("Sentence {n} of {all}", n="{n}", all="{all}"),
    "practiceNote": Message("This sentence is for practice, and does not count."),
    "nowCounts": Message("The practice is over. From now on, the sentences count."),
    "show": Message("Show the sentence"),
    "goOn": Message("Go on"),
    "orEnter": Message("Or press Enter."),
    "wait": Message("Please wait"),
    "type": Message("Type the sentence"),
    "secondsLeft": Message("{n} s left", n="{n}"),
    "letters": Message("Special letters"),
    "capitals": Message("Capital letters"),
    "handIn": Message("Hand in"),
    "saving": Message("Saving …"),
    "saved": Message("Your answer is saved."),
    "timeUp": Message("The time was up."),
    "lost": Message("The last sentence was interrupted, and cannot be shown again. It does not count as wrong."),
    "offline": Message(
        "No connection, or the test is closed. Keep this page open: it goes on as soon as it can. "
        "If that takes long, tell your teacher."
    ),
    "thanks": Message("Thank you. The test is over."),
    "allSaved": Message("Your answers are saved."),
    "leave": Message("Sign out"),
    "scoring": Message("Your answers are being scored …"),
    "scoringSlow": Message("Scoring takes longer than usual. You can wait, or ask your teacher later."),
    "sentence": Message("Sentence"),
    "typed": Message("You typed"),
    "cutOff": Message("cut off at the time limit"),
    "keptHere": Message("They stay in this browser. At the end you save them as a file, and hand that in."),
    "lastStep": Message("One last step"),
    "notSent": Message("Your answers have not been sent. Save the file, and give it to the person who runs this test."),
    "download": Message("Save my answers"),
    "delete": Message("Delete my answers from this browser"),
    "reallyDelete": Message("Have you saved the file? Without it, your answers are gone."),
    "notKept": Message("This is a try, so nothing is saved."),
    "back": Message("Back to the preparation"),
    "oralInstructions": Message(
        "You will hear a sentence. Keep it in mind, and wait for the tone. Then repeat it aloud, as exactly as you "
        "can. If you do not remember all of it, say as much as you can. Each sentence is played only once. Do not "
        "take notes."
    ),
    "oralRecorded": Message(
        "After each tone your voice is recorded, and saved on your teacher's machine. So are the times, and whether "
        "you leave this window during a sentence."
    ),
    "play": Message("Play the sentence"),
    "listen": Message("Listen"),
    "waitForTone": Message("Wait for the tone"),
    "speak": Message("Speak now"),
    "oralLost": Message("The last sentence was interrupted, and cannot be played again. It does not count as wrong."),
    "microphoneFailed": Message(
        "The microphone gave no sound, so the last sentence has no answer. It does not count as wrong. "
        "Tell your teacher."
    ),
    "check": Message("Check the microphone"),
    "checkNote": Message(
        "Put on your headphones, if you have some, and allow the microphone when the browser asks. Then say a few "
        "words. You will hear them again, and they are not saved."
    ),
    "sayAnything": Message("Say a few words now"),
    "heardYourself": Message("Did you hear yourself clearly?"),
    "yes": Message("Yes, go on"),
    "no": Message("No, check again"),
    "unclear": Message(
        "Turn up the volume, check that the headphones are plugged in, and move closer to the microphone."
    ),
}
# Why there is no recording, and what to do. The teacher's page says the same.
MICROPHONE_PROBLEMS = {
    "microphoneInsecure": Message(
        "This browser gives this page no microphone. Open the link that begins with https:// in a current Chrome, "
        "Edge, Firefox or Safari, and not inside another app."
    ),
    "microphoneRefused": Message(
        "The microphone was not allowed. Allow it with the icon beside the address, and for this browser in the "
        "device's privacy settings. Then try again."
    ),
    "microphoneMissing": Message("No microphone was found. Plug one in, then try again."),
    "microphoneBusy": Message("The microphone could not be started. Close other programs that use it, then try again."),
    "microphoneSilent": Message(
        "The microphone gave no sound. Check that it is not muted, and that the right one is chosen in the device's "
        "sound settings. Then try again, and speak up."
    ),
}


def in_all_languages() -> dict[str, dict[str, str]]:
    texts = _TEXTS | MICROPHONE_PROBLEMS
    return {
        language: {name: message.text(language) for name, message in texts.items()} | {"own": _OWN_NAMES[language]}
        for language in INTERFACE_LANGUAGES
    }
