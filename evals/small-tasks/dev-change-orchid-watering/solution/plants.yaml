plants:
  - name: basil
    room: kitchen
    water_every_days: 2

  - name: monstera
    room: lounge
    water_every_days: 7

  - name: fern
    room: bathroom
    water_every_days: 3

  - name: aloe
    room: bedroom
    water_every_days: 14

  - name: orchid
    room: study
    water_every_days: 10

  - name: pothos
    room: hall
    water_every_days: 9

  - name: cactus
    room: study
    water_every_days: 21

  - name: mint
    room: balcony
    water_every_days: 2

  - name: ivy
    room: porch
    water_every_days: 5
