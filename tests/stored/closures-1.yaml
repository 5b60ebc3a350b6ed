version: 1
closures:
- name: aisle 3
  polygon:
  - - 8.0
    - 3.0
  - - 10.0
    - 3.0
  - - 10.0
    - 6.5
  expires: 2030-01-31T17:00:00Z
- name: wet floor
  polygon:
  - - 14.0
    - 1.0
  - - 17.0
    - 1.0
  - - 15.5
    - 4.0
  cost: 60.0
