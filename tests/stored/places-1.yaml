version: 1
places:
  - {name: charger, x: 2, y: 2}
  - {name: Tor 3 – Süd, x: 27, y: 10, yaw: 1.5}
