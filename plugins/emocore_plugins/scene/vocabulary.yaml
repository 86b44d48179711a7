# The scene vocabulary. It is model-written, sentiments included. After a change, run the recipe.
# No term may demean or sexualise people, or guess at their gender, ethnicity, religion or health.

# Where one of these fits best, the picture has no scene to describe.
blanks: [a blank white image, a completely black image, a plain grey background, a solid colour background,
  a smooth colour gradient, random noise, television static, an abstract pattern, a completely blurred image,
  a test pattern with colour bars, a page of text, a screenshot, a chart, a passport photo,
  a studio headshot against a plain backdrop, an empty studio backdrop,
  a head in profile against a plain background]

# These compete with the places: the picture shows something, but not where it is.
close_ups: [a close-up of a face, a portrait of a person, a studio portrait, a portrait against a dark background,
  a person in front of a plain wall, a close-up of a baby, a close-up of hands, a close-up of an animal,
  a close-up of food, a close-up of an object, an object on a white background, a cartoon drawing,
  a portrait of astronauts, an official portrait in uniform]

places:
  indoor: [living room, bedroom, nursery, playroom, kitchen, dining room, bathroom, shower room, laundry room, pantry,
    walk-in closet, attic, basement, home garage, home office, home cinema, hallway, staircase, entrance hall, sunroom,
    dormitory, hotel room, hotel lobby, log cabin interior, tent interior, open-plan office, private office,
    office cubicle, meeting room, conference hall, reception desk, waiting room, break room, corridor, elevator,
    escalator, call centre, control room, server room, archive, bank counter, post office, courtroom,
    parliament chamber, press conference room, police station, prison cell, classroom, lecture hall, kindergarten,
    library, computer lab, science laboratory, clean room, school gym, art studio, pottery studio, dance studio,
    music room, recording studio, television studio, radio studio, sewing room, restaurant, cafe, diner, canteen,
    food court, fast food restaurant, pizzeria, sushi bar, ice cream parlour, bakery, restaurant kitchen, buffet, bar,
    pub, beer hall, wine cellar, brewery, banquet hall, ballroom, nightclub, karaoke room, casino, amusement arcade,
    billiard hall, supermarket, convenience store, shopping mall, department store, clothes shop, shoe shop, bookshop,
    toy shop, gift shop, flower shop, jewellery shop, electronics store, furniture store, hardware store, pet shop,
    sweet shop, butcher's shop, delicatessen, pharmacy, market hall, car showroom, hair salon, barber shop, spa, sauna,
    launderette, trade fair, theatre stage, auditorium, concert hall, cinema, backstage, circus ring, museum,
    art gallery, aquarium, planetarium, palace hall, hall of worship, community hall, greenhouse, indoor playground,
    gym, yoga studio, locker room, indoor swimming pool, basketball arena, sports hall, ice rink, bowling alley,
    boxing ring, martial arts gym, climbing gym, squash court, gymnastics hall, shooting range, riding hall,
    hospital ward, operating theatre, doctor's office, dental surgery, veterinary clinic,
    factory floor, assembly line, warehouse, workshop, carpentry shop, car repair shop, forge, print shop, engine room,
    hangar, stable, cowshed, fire station, derelict room, mine shaft, cave, tunnel, bunker, parking garage,
    airport terminal, baggage claim, airplane cabin, cockpit, spacecraft interior, station concourse, subway station,
    subway car, train carriage, bus interior, car interior, ship cabin]
  outdoor: [city street, shopping street, residential street, village street, alley, pedestrian crossing, road junction,
    sidewalk, town square, old town, city skyline, business district, apartment block, skyscraper, rooftop, balcony,
    courtyard, building entrance, shop front, pavement cafe, beer garden, street market, night market, flea market,
    farmers market, food stall, fountain, monument, town hall, university campus, schoolyard, underpass, outdoor stairs,
    fire escape, graffiti wall, front yard, backyard, porch, patio, driveway, suburban house, cottage, farmhouse,
    mansion, mountain hut, tree house, trailer park, vegetable garden, flower garden, formal garden, rock garden,
    gazebo, lawn, city park, picnic area, playground, dog park, cemetery, zoo, campsite, highway, country road,
    dirt road, mountain road, bridge, footbridge, viaduct, car park, petrol station, bus stop, bus station, tram stop,
    train platform, railway track, rail yard, airfield, runway, helipad, launch pad, harbour, marina, pier, boardwalk,
    promenade, canal, shipyard, container port, ship deck, sailing boat, lighthouse, bike path, football pitch,
    american football field, baseball field, cricket ground, rugby pitch, tennis court, outdoor basketball court,
    beach volleyball court, golf course, running track, race track, racecourse, riding arena, rodeo, stadium,
    grandstand, skate park, ski slope, ski lift, ski resort, outdoor swimming pool, water park, playing field,
    archery range, motocross track, climbing crag, amusement park, fairground, carousel, ferris wheel, music festival,
    open-air stage, amphitheatre, street parade, beach resort, castle, palace grounds, ancient ruins, pyramid,
    bell tower, pagoda, city wall, observatory, scenic overlook, beach, rocky coast, sea cliff, open sea, ocean waves,
    lagoon, tropical island, coral reef, seabed, fjord, lake, lakeshore, pond, river, riverbank, stream, rapids,
    waterfall, hot spring, marsh, swamp, frozen lake, iceberg, glacier, forest, pine forest, rainforest, bamboo grove,
    forest path, snowy forest, hiking trail, meadow, flower field, hillside, valley, mountain range, mountain summit,
    snowy mountain, snowfield, canyon, rock arch, volcano, sand dunes, rocky desert, salt flat, savanna, prairie, moor,
    tundra, open sky, farmyard, barn, pasture, paddock, wheat field, cornfield, rice terrace,
    ploughed field, hay field, orchard, vineyard, tea plantation, windmill, wind farm, solar farm, building site,
    roadworks, industrial estate, power station, oil refinery, oil rig, dam, quarry, loading dock, timber yard,
    scrapyard, rubbish dump, vacant lot, abandoned building, collapsed building, flooded street, burnt forest,
    military camp, trench, checkpoint]

# Places that are hard to tell apart back each other, and go by one name.
broader:
  living room: [home cinema, sunroom]
  bedroom: [hotel room, dormitory, nursery]
  kitchen: [restaurant kitchen]
  bathroom: [shower room]
  corridor: [hallway]
  office: [open-plan office, private office, office cubicle, home office, call centre]
  meeting or conference room: [meeting room, conference hall, press conference room, parliament chamber]
  classroom or lecture hall: [classroom, lecture hall, computer lab]
  laboratory: [science laboratory, clean room]
  restaurant or cafe: [restaurant, cafe, canteen, food court, pavement cafe]
  bar or pub: [bar, pub, beer hall]
  function hall: [banquet hall, ballroom]
  shop: [supermarket, convenience store, shopping mall, department store, clothes shop, bookshop, gift shop,
    furniture store, hardware store, delicatessen]
  market: [market hall, street market, flea market, farmers market, food stall]
  theatre or concert hall: [theatre stage, auditorium, concert hall]
  museum or gallery: [museum, art gallery]
  hair salon: [barber shop]
  sports hall: [school gym, gymnastics hall]
  swimming pool: [indoor swimming pool, outdoor swimming pool]
  workshop: [carpentry shop]
  hospital or clinic: [hospital ward, doctor's office, dental surgery, operating theatre]
  airport: [airport terminal, baggage claim, airfield, runway]
  station: [station concourse, subway station, train platform]
  railway: [railway track, rail yard]
  street: [city street, shopping street, residential street, village street, alley, pedestrian crossing, road junction,
    sidewalk, street parade]
  city: [city skyline, business district, skyscraper]
  road: [highway, country road, dirt road, mountain road]
  bridge: [footbridge, viaduct]
  park or garden: [front yard, backyard, vegetable garden, flower garden, formal garden, rock garden, lawn, city park,
    picnic area]
  harbour: [marina, container port]
  sports ground: [playing field, stadium, grandstand, football pitch, american football field, cricket ground,
    rugby pitch, running track, outdoor basketball court]
  ski slope: [ski lift, ski resort]
  funfair: [amusement park, fairground, carousel, ferris wheel]
  beach: [beach resort]
  coast: [rocky coast, sea cliff]
  sea: [open sea, ocean waves]
  lake: [lakeshore, pond]
  river: [riverbank, stream, rapids]
  forest: [pine forest, rainforest, forest path, snowy forest]
  mountains: [mountain range, mountain summit, snowy mountain]
  desert: [sand dunes, rocky desert]
  field: [meadow, flower field, prairie, pasture, paddock, wheat field, cornfield, ploughed field, hay field]
  underwater: [coral reef, seabed]

# One object or person brings these to mind wherever it is: an officer, a police station. They count against other
# places, and are never named.
unnamed: [playroom, pantry, walk-in closet, home garage, entrance hall, reception desk, waiting room, break room,
  elevator, control room, archive, bank counter, post office, courtroom, police station, prison cell, kindergarten,
  art studio, dance studio, music room, recording studio, radio studio, sewing room, diner, fast food restaurant,
  pizzeria, sushi bar, ice cream parlour, bakery, buffet, wine cellar, brewery, nightclub, karaoke room, casino,
  amusement arcade, shoe shop, toy shop, flower shop, jewellery shop, electronics store, pet shop, sweet shop,
  butcher's shop, pharmacy, car showroom, sauna, cinema, backstage, circus ring, planetarium, hall of worship,
  community hall, indoor playground, yoga studio, locker room, basketball arena, boxing ring, martial arts gym,
  squash court, shooting range, riding hall, veterinary clinic, factory floor, assembly line, car repair shop, forge,
  print shop, stable, cowshed, fire station, bunker, spacecraft interior, subway car, train carriage, bus interior,
  beer garden, night market, town hall, university campus, schoolyard, tree house, trailer park, dog park, zoo,
  bus stop, bus station, tram stop, helipad, bike path, beach volleyball court, racecourse, riding arena, rodeo,
  skate park, archery range, motocross track, climbing crag, music festival, flooded street, military camp, trench,
  checkpoint]

# Each attribute, and what a photo that has it is a photo of.
attributes:
  open area: a wide open area
  enclosed area: a small enclosed space with walls
  distant horizon: a landscape with a distant horizon
  natural: wild nature
  urban: a built-up urban area
  rural: the rural countryside
  industrial: an industrial area
  domestic: the inside of a home
  crowded: a crowded place full of people
  deserted: a deserted place with nobody in it
  cluttered: a cluttered, messy place
  tidy: a clean and tidy room
  run-down: a run-down, decaying place
  luxurious: a luxurious, ornate place
  historic: historic architecture
  modern: modern architecture
  festive: festive decorations
  rugged: rugged terrain
  sunny: a sunny day with blue sky
  overcast: an overcast day with grey sky
  foggy: fog and mist
  rainy: a rainy day
  stormy: a storm
  night: a scene at night
  sunset: a sunset
  dim light: a dark, dimly lit room
  electric light: a room lit by electric lamps
  window light: daylight coming through a window
  stage light: coloured stage lights
  candlelight: candlelight
  autumn: autumn leaves
  arid: dry, arid land
  trees: trees
  grass: green grass
  shrubs: bushes and shrubs
  flowers: flowers
  crops: crops growing in a field
  mountains: mountains
  rocks: rocks and stones
  sand: sand
  mud: mud and soil
  snow: snow on the ground
  ice: icicles and frozen water
  still water: calm, still water
  running water: running water
  waves: sea waves
  clouds: clouds in the sky
  fire: fire and flames
  smoke: smoke
  rubble: rubble and debris
  litter: litter and rubbish
  brick: brick walls
  concrete: bare concrete
  wood: wooden surfaces
  metal: metal structures
  glass: glass walls and windows
  tiles: tiled walls and floors
  asphalt: an asphalt road
  paving: paving stones
  carpet: a carpeted floor
  fabric: soft fabric and blankets
  rust: rusty metal
  fences: a fence
  rails: railway rails
  traffic: cars and traffic
  boats: boats
  aircraft: aircraft
  animals: animals
  food: food on a table
  drinks: drinks in glasses and cups
  books: books on shelves
  screens: computer screens
  machinery: machinery
  flags: flags and banners
  signs: signs with writing
  toys: toys
  eating: people eating
  cooking: someone cooking
  shopping: people shopping
  socialising: people chatting and socialising
  celebrating: people celebrating
  meeting: people in a meeting
  desk work: someone working at a desk
  manual work: someone working with tools
  reading: someone reading
  writing: someone writing
  phoning: someone using a phone
  spectating: spectators watching an event
  performing: performers on a stage
  making music: someone playing music
  dancing: people dancing
  playing: children playing
  gaming: people playing a video game
  ball games: people playing a ball game
  winter sports: skiing and snowboarding
  water sports: surfing and water sports
  exercising: people exercising
  running: people running
  walking: people walking
  hiking: people hiking
  climbing: someone climbing
  cycling: people riding bicycles
  riding: someone riding a horse
  skating: someone skating
  driving: someone driving
  swimming: people swimming
  camping: camping with tents
  farming: people farming
  resting: someone lying down and resting
  protesting: people protesting with placards
  posing: people posing for a group photo

# Any picture of people matches an activity a little, so these need a better match than other attributes.
activities: [eating, cooking, socialising, celebrating, meeting, desk work, manual work, writing, phoning, spectating,
  making music, gaming, running, walking, hiking, cycling, skating, driving, camping, farming, posing]

# These are often taken for their neighbours, and need the best match of all.
doubtful: [shopping, reading, performing, dancing, playing, ball games, exercising, climbing, riding, swimming, resting,
  tidy, luxurious, run-down, ice, tiles, traffic, flags, litter, festive, crops, drinks, protesting]

# Each adjective has a sentiment from -1 to 1, and the nouns that it pairs with.
pairs:
  happy: {sentiment: 0.9, nouns: [family, couple, child, baby, friends, crowd, team, face, dog, wedding, birthday,
    graduates, fans, travellers]}
  smiling: {sentiment: 0.8, nouns: [face, child, baby, couple, friends, group, person, crew]}
  laughing: {sentiment: 0.9, nouns: [child, baby, friends, couple, person, audience]}
  joyful: {sentiment: 0.9, nouns: [dance, reunion, celebration, jump, parade, choir]}
  cheerful: {sentiment: 0.8, nouns: [crowd, gathering, colleagues, room, colours, greeting]}
  cheering: {sentiment: 0.8, nouns: [crowd, fans, team, audience]}
  excited: {sentiment: 0.7, nouns: [child, crowd, fans, dog, face]}
  playful: {sentiment: 0.7, nouns: [child, puppy, kitten, dog, dolphin, monkey, couple, splash]}
  loving: {sentiment: 0.9, nouns: [family, couple, parent, embrace, kiss, grandparents]}
  tender: {sentiment: 0.7, nouns: [moment, hug, touch, care]}
  friendly: {sentiment: 0.7, nouns: [smile, dog, chat, handshake, wave, neighbours, horse]}
  proud: {sentiment: 0.6, nouns: [graduate, parents, team, crew]}
  victorious: {sentiment: 0.8, nouns: [team, athlete, cheer, finish]}
  confident: {sentiment: 0.5, nouns: [speaker, pose, smile, stride]}
  relaxed: {sentiment: 0.6, nouns: [person, cat, afternoon, picnic, friends, holiday]}
  romantic: {sentiment: 0.8, nouns: [dinner, sunset, couple, walk, wedding, dance, bouquet]}
  festive: {sentiment: 0.8, nouns: [table, lights, street, market, parade, tree, costume, decorations, dinner]}
  lively: {sentiment: 0.6, nouns: [party, street, market, concert, bar, dance, square, festival, discussion]}
  funny: {sentiment: 0.6, nouns: [face, costume, hat, dog, cat, sign, pose]}
  cute: {sentiment: 0.7, nouns: [baby, puppy, kitten, rabbit, bird, duckling, toy, lamb, panda, squirrel]}
  adorable: {sentiment: 0.8, nouns: [toddler, puppy, kitten, cub, pony]}
  beautiful: {sentiment: 0.9, nouns: [sunset, sunrise, landscape, flower, garden, beach, sky, lake, view, bird,
    butterfly, building, valley, coast, horse]}
  stunning: {sentiment: 0.9, nouns: [view, mountains, waterfall, skyline, canyon, aurora, architecture, fireworks]}
  majestic: {sentiment: 0.7, nouns: [mountain, eagle, lion, castle, tree, elephant, whale, stag, glacier]}
  scenic: {sentiment: 0.7, nouns: [road, trail, coast, valley, railway, village, overlook, river]}
  peaceful: {sentiment: 0.7, nouns: [lake, garden, forest, meadow, village, beach, morning, river, sleep, park,
    countryside]}
  calm: {sentiment: 0.5, nouns: [sea, water, harbour, face, evening, bay, pond]}
  serene: {sentiment: 0.7, nouns: [landscape, lake, sky, snowfall, dawn]}
  quiet: {sentiment: 0.2, nouns: [street, library, room, cafe, corner, path, village, office, reading]}
  gentle: {sentiment: 0.5, nouns: [waves, stream, hills, rain, light, horse]}
  cosy: {sentiment: 0.7, nouns: [room, bed, cafe, fireplace, cabin, blanket, kitchen, sofa]}
  comfortable: {sentiment: 0.6, nouns: [chair, sofa, bedroom, home, lounge]}
  warm: {sentiment: 0.5, nouns: [light, fire, drink, sweater, welcome, soup]}
  sunny: {sentiment: 0.7, nouns: [day, beach, park, street, garden, field, room, terrace, slope]}
  bright: {sentiment: 0.5, nouns: [sky, room, lights, kitchen, office, colours, moon, flowers, hallway]}
  golden: {sentiment: 0.6, nouns: [sunset, light, field, leaves, sand, dome]}
  glowing: {sentiment: 0.5, nouns: [lantern, candles, embers, sky, screen, sign]}
  sparkling: {sentiment: 0.6, nouns: [water, lights, wine, snow, jewellery, fireworks]}
  colourful: {sentiment: 0.6, nouns: [flowers, market, balloons, houses, bird, kites, mural, costume, umbrellas, fish,
    toys, leaves, boats, rainbow]}
  vibrant: {sentiment: 0.6, nouns: [city, festival, reef, painting, nightlife]}
  blooming: {sentiment: 0.7, nouns: [garden, tree, roses, meadow, orchard, tulips]}
  lush: {sentiment: 0.6, nouns: [forest, garden, valley, grass, jungle, vineyard]}
  green: {sentiment: 0.4, nouns: [field, hills, park, lawn, leaves, pasture]}
  fresh: {sentiment: 0.6, nouns: [fruit, vegetables, bread, snow, flowers, salad, fish, juice, herbs]}
  delicious: {sentiment: 0.8, nouns: [meal, cake, pizza, breakfast, dessert, sandwich, barbecue, pasta, burger, coffee,
    noodles]}
  sweet: {sentiment: 0.6, nouns: [cupcakes, candy, doughnuts, berries, chocolate, biscuits]}
  hearty: {sentiment: 0.5, nouns: [dinner, stew, lunch, feast]}
  ripe: {sentiment: 0.4, nouns: [apples, bananas, grapes, tomatoes, oranges, wheat]}
  clean: {sentiment: 0.5, nouns: [kitchen, bathroom, room, street, desk, laundry]}
  clear: {sentiment: 0.5, nouns: [sky, water, stream, night, lake]}
  tidy: {sentiment: 0.4, nouns: [bedroom, desk, garden, shelves, workshop]}
  elegant: {sentiment: 0.7, nouns: [dress, suit, room, table, restaurant, dancer, swan, staircase, hotel]}
  graceful: {sentiment: 0.6, nouns: [dancer, skater, deer, heron, gymnast]}
  luxurious: {sentiment: 0.6, nouns: [hotel, car, yacht, villa, lobby, pool]}
  stylish: {sentiment: 0.5, nouns: [outfit, interior, cafe, shoes, hat, glasses]}
  charming: {sentiment: 0.7, nouns: [village, cottage, street, shop, courtyard]}
  grand: {sentiment: 0.5, nouns: [hall, palace, staircase, theatre, entrance, bridge]}
  ornate: {sentiment: 0.4, nouns: [ceiling, clock, gate, facade, fountain, vase]}
  magical: {sentiment: 0.7, nouns: [forest, lights, night, castle]}
  starry: {sentiment: 0.6, nouns: [sky, night]}
  tropical: {sentiment: 0.6, nouns: [beach, island, forest, fish, fruit, resort]}
  thrilling: {sentiment: 0.6, nouns: [ride, race, jump, surf, match, descent]}
  daring: {sentiment: 0.4, nouns: [stunt, climb, dive, skateboarder, snowboarder, surfer]}
  energetic: {sentiment: 0.5, nouns: [dancer, runner, band, workout, dog, game]}
  athletic: {sentiment: 0.4, nouns: [player, swimmer, cyclist, leap, serve]}
  skilled: {sentiment: 0.5, nouns: [chef, carpenter, musician, painter, potter, skier]}
  brave: {sentiment: 0.5, nouns: [firefighter, rescuer, climber, astronaut, lifeguard]}
  creative: {sentiment: 0.5, nouns: [artwork, workshop, craft, drawing]}
  curious: {sentiment: 0.3, nouns: [child, cat, dog, bird, cow, giraffe, look]}
  focused: {sentiment: 0.2, nouns: [player, reader, worker, student, writer, cook, gamer, driver]}
  attentive: {sentiment: 0.2, nouns: [audience, listener, class, dog]}
  thoughtful: {sentiment: 0.1, nouns: [face, person, gaze, pose]}
  surprised: {sentiment: 0.1, nouns: [face, child, person, cat]}
  sleeping: {sentiment: 0.3, nouns: [baby, cat, dog, child, person, traveller]}
  sleepy: {sentiment: 0.1, nouns: [cat, child, town, puppy]}
  young: {sentiment: 0.3, nouns: [family, athletes, musicians, animal, plant]}
  soft: {sentiment: 0.4, nouns: [blanket, fur, pillow, light, toy]}
  fluffy: {sentiment: 0.5, nouns: [clouds, cat, dog, sheep, chick]}
  shiny: {sentiment: 0.3, nouns: [car, motorcycle, floor, metal, trophy, coins]}
  modern: {sentiment: 0.3, nouns: [building, kitchen, office, city, train, bathroom, bridge, laptop, interior]}
  new: {sentiment: 0.3, nouns: [house, car, phone, shoes]}
  classic: {sentiment: 0.3, nouns: [car, motorcycle, guitar, diner, tram]}
  vintage: {sentiment: 0.2, nouns: [photo, camera, train, bicycle, aircraft, furniture, portrait]}
  historic: {sentiment: 0.3, nouns: [building, town, square, bridge, ship, tower]}
  ancient: {sentiment: 0.2, nouns: [ruins, tree, statue, wall, castle, pottery]}
  traditional: {sentiment: 0.3, nouns: [dance, costume, house, market, ceremony, boat]}
  rustic: {sentiment: 0.3, nouns: [cabin, barn, table, kitchen, fence]}
  rural: {sentiment: 0.2, nouns: [road, farm, landscape, house]}
  wild: {sentiment: 0.2, nouns: [animal, horses, flowers, river, coast, bear, zebras, birds, elephants, wolf]}
  grazing: {sentiment: 0.3, nouns: [cattle, sheep, horses, zebras, goats]}
  flying: {sentiment: 0.3, nouns: [bird, kite, aircraft, frisbee, ball, flag]}
  snowy: {sentiment: 0.2, nouns: [mountain, forest, street, slope, field, village, road]}
  sandy: {sentiment: 0.3, nouns: [beach, dunes, path, pitch]}
  spacious: {sentiment: 0.3, nouns: [room, hall, kitchen, lobby]}
  tall: {sentiment: 0.1, nouns: [building, trees, tower, giraffe, grass]}
  winding: {sentiment: 0.1, nouns: [road, river, path, staircase]}
  fast: {sentiment: 0.2, nouns: [car, train, motorcycle, boat, runner, pitch]}
  casual: {sentiment: 0.2, nouns: [meeting, lunch, conversation, outfit, stroll, game]}
  formal: {sentiment: 0.1, nouns: [meeting, portrait, dinner, ceremony, suit, speech, uniform]}
  official: {sentiment: 0.0, nouns: [ceremony, portrait, visit, announcement]}
  serious: {sentiment: -0.1, nouns: [face, meeting, discussion, speaker, look, interview]}
  neutral: {sentiment: 0.0, nouns: [face, expression]}
  busy: {sentiment: 0.0, nouns: [street, market, office, kitchen, station, restaurant, road, airport, harbour, shop,
    crossing]}
  crowded: {sentiment: -0.2, nouns: [street, train, beach, bus, stadium, room, square, platform]}
  ordinary: {sentiment: 0.0, nouns: [street, room, office, house, kitchen, corridor, classroom, shop, bathroom]}
  parked: {sentiment: 0.0, nouns: [car, bus, bicycles, truck, motorcycle, aircraft]}
  wooden: {sentiment: 0.1, nouns: [table, bench, floor, boat, bridge, house, pier]}
  narrow: {sentiment: -0.1, nouns: [street, alley, corridor, bridge, stairs, kitchen]}
  long: {sentiment: -0.1, nouns: [queue, corridor, road, train, table, tunnel]}
  steep: {sentiment: -0.1, nouns: [cliff, slope, stairs, trail]}
  rocky: {sentiment: 0.0, nouns: [shore, mountain, path, desert, riverbed]}
  misty: {sentiment: 0.1, nouns: [forest, morning, mountains, lake, valley]}
  foggy: {sentiment: -0.1, nouns: [road, city, field, bridge, harbour]}
  cloudy: {sentiment: -0.1, nouns: [sky, day, coast, mountains]}
  rainy: {sentiment: -0.2, nouns: [street, day, window, night, city]}
  wet: {sentiment: -0.1, nouns: [road, dog, leaves, floor, pavement]}
  frozen: {sentiment: -0.1, nouns: [lake, waterfall, branches, river, window]}
  cold: {sentiment: -0.3, nouns: [winter, morning, sea, street, wind]}
  dry: {sentiment: -0.2, nouns: [grass, desert, leaves, riverbed, soil]}
  old: {sentiment: -0.1, nouns: [house, car, books, door, truck, boat, furniture, machine, street]}
  industrial: {sentiment: -0.2, nouns: [plant, building, harbour, machinery, chimneys, kitchen]}
  heavy: {sentiment: -0.3, nouns: [traffic, rain, snow, load, machinery, smoke]}
  empty: {sentiment: -0.3, nouns: [room, street, road, chair, corridor, stadium, beach, shelves, classroom, bench,
    platform, plate]}
  grey: {sentiment: -0.3, nouns: [sky, building, wall, city, sea]}
  dark: {sentiment: -0.4, nouns: [room, alley, forest, clouds, street, tunnel, corridor, night, water]}
  dim: {sentiment: -0.3, nouns: [room, bar, hallway, light]}
  bare: {sentiment: -0.2, nouns: [trees, room, wall, branches]}
  muddy: {sentiment: -0.3, nouns: [road, field, boots, river, track]}
  dusty: {sentiment: -0.3, nouns: [road, room, shelves, field]}
  messy: {sentiment: -0.4, nouns: [room, desk, kitchen, bed, table, garage]}
  cluttered: {sentiment: -0.3, nouns: [desk, workshop, shelves, room, counter]}
  cramped: {sentiment: -0.4, nouns: [room, cabin, office, seats]}
  worn: {sentiment: -0.3, nouns: [shoes, sofa, steps, tyres, sign]}
  faded: {sentiment: -0.2, nouns: [paint, photo, poster, flowers]}
  rusty: {sentiment: -0.4, nouns: [car, ship, fence, machine, pipes, chain, bicycle]}
  cracked: {sentiment: -0.4, nouns: [wall, earth, screen, road, glass]}
  wilted: {sentiment: -0.5, nouns: [flowers, plant, leaves, crops]}
  barren: {sentiment: -0.4, nouns: [land, desert, field, hills]}
  bored: {sentiment: -0.4, nouns: [face, child, audience, person, dog]}
  tired: {sentiment: -0.4, nouns: [face, person, worker, traveller, runner, dog]}
  confused: {sentiment: -0.3, nouns: [face, look]}
  worried: {sentiment: -0.6, nouns: [face, person, parent, crowd]}
  stressed: {sentiment: -0.6, nouns: [person, worker]}
  tense: {sentiment: -0.5, nouns: [standoff, meeting, moment, argument, match]}
  disappointed: {sentiment: -0.6, nouns: [fans, player, face, team]}
  lonely: {sentiment: -0.6, nouns: [figure, road, tree, bench, house, dog, boat]}
  sad: {sentiment: -0.8, nouns: [face, child, person, dog, farewell, eyes, couple]}
  crying: {sentiment: -0.8, nouns: [baby, child, person, face]}
  grieving: {sentiment: -0.9, nouns: [family, crowd, person]}
  solemn: {sentiment: -0.3, nouns: [ceremony, memorial, procession, vigil, crowd]}
  angry: {sentiment: -0.8, nouns: [face, crowd, person, protest, dog, argument, cat]}
  shouting: {sentiment: -0.6, nouns: [person, crowd, protester, coach]}
  frightened: {sentiment: -0.8, nouns: [face, child, person, animal, crowd]}
  disgusted: {sentiment: -0.7, nouns: [face, look]}
  snarling: {sentiment: -0.7, nouns: [dog, wolf, tiger, bear]}
  fierce: {sentiment: -0.5, nouns: [lion, shark, crocodile, fight, bull, wind]}
  venomous: {sentiment: -0.6, nouns: [snake, spider, scorpion, jellyfish]}
  swarming: {sentiment: -0.5, nouns: [insects, flies, ants, wasps]}
  caged: {sentiment: -0.6, nouns: [animal, bird, dog, monkey]}
  stray: {sentiment: -0.4, nouns: [dog, cat]}
  armed: {sentiment: -0.6, nouns: [soldiers, police, patrol, vehicle]}
  violent: {sentiment: -0.9, nouns: [clash, storm, riot, fight, explosion, waves]}
  dangerous: {sentiment: -0.7, nouns: [road, cliff, weapon, fire, wires, crossing]}
  stormy: {sentiment: -0.4, nouns: [sky, sea, night, coast, clouds]}
  gloomy: {sentiment: -0.6, nouns: [sky, street, room, forest, day, building, cemetery]}
  bleak: {sentiment: -0.7, nouns: [landscape, winter, estate, cell, yard]}
  eerie: {sentiment: -0.6, nouns: [forest, house, corridor, fog, graveyard, light]}
  creepy: {sentiment: -0.7, nouns: [doll, mask, basement, clown, spider, shadow]}
  scary: {sentiment: -0.7, nouns: [mask, skull, monster, costume, teeth]}
  abandoned: {sentiment: -0.6, nouns: [house, factory, building, car, railway, village, playground, boat, room]}
  derelict: {sentiment: -0.6, nouns: [building, warehouse, street, farm, ship]}
  broken: {sentiment: -0.6, nouns: [window, glass, chair, fence, phone, toy, road, door]}
  damaged: {sentiment: -0.7, nouns: [car, house, roof, bridge, road, wall]}
  wrecked: {sentiment: -0.8, nouns: [car, ship, aircraft, train, room, truck]}
  ruined: {sentiment: -0.8, nouns: [city, building, house, street, crops]}
  collapsed: {sentiment: -0.8, nouns: [building, bridge, roof, wall]}
  fallen: {sentiment: -0.4, nouns: [tree, leaves, rocks, rider]}
  flooded: {sentiment: -0.8, nouns: [street, house, field, village, road]}
  burning: {sentiment: -0.8, nouns: [building, car, forest, house, tyres, field]}
  burnt: {sentiment: -0.7, nouns: [forest, house, car, food, ground]}
  raging: {sentiment: -0.7, nouns: [fire, river, storm, sea, tornado]}
  smoky: {sentiment: -0.4, nouns: [sky, street, room, chimney]}
  polluted: {sentiment: -0.8, nouns: [river, beach, air, city, water]}
  toxic: {sentiment: -0.8, nouns: [waste, smoke, spill, barrels]}
  dirty: {sentiment: -0.6, nouns: [dishes, street, toilet, floor, water, wall, kitchen, laundry]}
  filthy: {sentiment: -0.8, nouns: [room, bathroom, alley, drain]}
  littered: {sentiment: -0.6, nouns: [street, beach, park, ground]}
  overflowing: {sentiment: -0.6, nouns: [bin, dump, sink, ashtray]}
  rotten: {sentiment: -0.8, nouns: [fruit, food, wood, meat, fish]}
  mouldy: {sentiment: -0.7, nouns: [bread, wall, cheese, ceiling]}
  dead: {sentiment: -0.8, nouns: [tree, fish, bird, animal, flowers, insect]}
  barbed: {sentiment: -0.5, nouns: [wire, fence]}
  locked: {sentiment: -0.3, nouns: [gate, door, cell]}

# Nouns that shift the sentiment of their pairs.
nouns: {argument: -0.2, celebration: 0.2, cell: -0.2, cemetery: -0.2, explosion: -0.2, festival: 0.2, fight: -0.3,
  flowers: 0.1, graveyard: -0.2, holiday: 0.2, memorial: -0.1, party: 0.2, queue: -0.2, riot: -0.2, smile: 0.2,
  traffic: -0.1, waste: -0.2, weapon: -0.2, wedding: 0.2}

# A pair with one of these words needs a better match: it is often a guess at a mood, a role or a state.
guesswork: [afternoon, argument, athlete, athletes, audience, baby, band, birthday, breakfast, busy, care, celebration,
  ceremony, chat, cheer, cheerful, chef, child, choir, class, classic, climber, coach, collapsed, colleagues,
  conversation, cook, couple, creative, crew, crowd, crowded, dance, dancer, dinner, discussion, driver, expression,
  eyes, face, family, fans, farewell, feast, festival, fight, figure, firefighter, flying, friends, frightened, game,
  gamer, gathering, gaze, graduate, graduates, grand, grandparents, grazing, greeting, group, holiday, interview,
  lifeguard, listener, lively, look, lunch, meeting, moment, musician, musicians, neighbours, office, parade, parent,
  parents, party, person, picnic, pitch, player, pose, procession, protest, protester, quiet, rainy, reader, rescuer,
  reunion, rider, serve, skilled, smile, speaker, stroll, student, team, traveller, travellers, violent, visit, walk,
  wedding, wild, worker, worn, writer]
