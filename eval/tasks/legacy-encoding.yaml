prompt: In messages_fr.properties, `cart.limit` should say 50 articles, not 20. In the Makefile, make `dist` also copy that file to out/, with a `cp` line after the existing one.
files:
  messages_fr.properties: "# Derni\xE8re r\xE9vision\ncart.empty=Votre panier est vide\ncart.limit=Au plus 20 articles\ncart.saved=Panier enregistr\xE9 pour 20 jours\n"
  Makefile: "OUT := out\n\ndist:\n\tmkdir -p $(OUT)\n\tcp package.json $(OUT)/\n\t@echo \"built $$(date)\"\n"
solution: sed -i 's/20 articles/50 articles/' messages_fr.properties && sed -i '5{p;s/package.json/messages_fr.properties/}' Makefile
hidden: |
  assert.equal(read("messages_fr.properties"), "# Derni\xE8re r\xE9vision\ncart.empty=Votre panier est vide\ncart.limit=Au plus 50 articles\ncart.saved=Panier enregistr\xE9 pour 20 jours\n");
  assert.equal(read("Makefile").replace(/\tcp messages_fr.properties (\$\(OUT\)|out)\/?\n/, "NEW"), 'OUT := out\n\ndist:\n\tmkdir -p $(OUT)\n\tcp package.json $(OUT)/\nNEW\t@echo "built $$(date)"\n');
