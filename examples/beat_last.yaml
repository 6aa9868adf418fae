name: beat-last-js
description: Plays what beats the opponent's last move, in JavaScript
command: [node, beat_last.js]
