# Named places in ../warehouse.yaml. docs/roads.md describes the format.
version: 1
places:
  - {name: charger, x: 2, y: 2}
  - {name: packing, x: 17, y: 5}
  - {name: dock, x: 27, y: 10, yaw: 0deg}
