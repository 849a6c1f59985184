web:
  image: example.com/shop:1.5 # has the new checkout
